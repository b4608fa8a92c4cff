-- A reply's reasoning was a list of its own, named after the API instead of the provider.
-- It becomes the first of the reply's parts; text and calls that no part places come after them.
UPDATE messages SET body = json_set(
    json_remove(body, '$.thoughts'),
    '$.parts', json((
        SELECT json_group_array(json_set(json_remove(value, '$.provider'), '$.kind', 'thinking'))
        FROM json_each(messages.body, '$.thoughts')
    )),
    '$.api', iif(
        json_extract(body, '$.thoughts[0].provider') = 'anthropic',
        'anthropic-messages',
        'openai-completions'
    ),
    '$.provider', coalesce((
        SELECT value FROM json_each('["anthropic", "openai", "deepseek", "openrouter", "ollama"]')
        WHERE json_extract(messages.body, '$.model') LIKE value || '/%'
    ), 'custom')
)
WHERE CASE WHEN json_valid(body) THEN json_array_length(body, '$.thoughts') END > 0;
