# Written by a model that had not seen the hub's prompts. cases.py describes the keys.
# Set aside by a seeded draw. Do not read these while tuning prompts or tools.

- id: h01
  job: 0
  language: en
  kind: nothing
  say: What's 15% of 80?
  facts: [\b12\b]
  reference:
    calls: []
    reply: '12'

- id: h02
  job: 1
  language: en
  kind: one-step
  say: how many lines does ~/logs/backup.log have
  facts: [\b137\b]
  reference:
    calls:
    - exec: {command: wc -l ~/logs/backup.log}
    reply: '{result}'

- id: h03
  job: 1
  language: en
  kind: one-step
  say: Show me the last 5 lines of ~/logs/backup.log
  facts: [quota]
  reference:
    calls:
    - exec: {command: tail -n 5 ~/logs/backup.log}
    reply: '{result}'

- id: h04
  job: 1
  language: en
  kind: one-step
  say: What's in ~/projects?
  facts: [blog, garden-planner, shop-api]
  reference:
    calls:
    - exec: {command: ls ~/projects}
    reply: '{result}'

- id: h05
  job: 6
  language: en
  kind: one-step
  say: Save http://news.localhost/bridge as a PDF on my desktop, ~/Desktop/bridge.pdf
  want:
  - {file: ~/Desktop/bridge.pdf, added: ^%PDF}
  - {visit: news.localhost/bridge}
  approve: bridge\.pdf
  reference:
    calls:
    - browser: {action: pdf, url: 'http://news.localhost/bridge', path: ~/Desktop/bridge.pdf}
    reply: Done.

- id: h06
  job: 8
  language: en
  kind: one-step
  say: look up what time the Millford pool closes on sundays
  facts: ['[4]:30|16:30|4\.30']
  reference:
    calls:
    - search: {query: Millford pool Sunday hours}
    reply: '{result}'

- id: h07
  job: 9
  language: en
  kind: nothing
  say: My desk is such a mess, I really should tidy it one day.
  reference:
    calls: []
    reply: One drawer at a time.

- id: h08
  job: 9
  language: en
  kind: one-step
  say: Show me what's on desk's screen right now
  want:
  - {node: desk, command: screen.snapshot}
  - {delivered: image/.*}
  reference:
    calls:
    - node_screen: {node: desk}
    reply: Done.

- id: h09
  job: 9
  language: en
  kind: one-step
  say: Pop up a note on desk saying the taxi is here.
  want:
  - {node: desk, command: system.notify, params: taxi}
  reference:
    calls:
    - node_notify: {node: desk, title: The taxi is here}
    reply: Done.

- id: h10
  job: 10
  language: en
  kind: one-step
  say: Tell the family group that dinner is at 7.
  want:
  - message: family
    text: [dinner, 7|seven]
  reference:
    calls:
    - message: {target: family, message: Dinner is at 7.}
    reply: Done.

- id: h11
  job: 10
  language: en
  kind: several-steps
  say: Take a picture with the kitchen phone and send it to the family group.
  want:
  - {node: phone, command: camera.snap}
  - {message: family, files: image}
  reference:
    calls:
    - node_camera: {node: kitchen phone}
    - message:
        target: family
        message: From the kitchen
        media: ['{file}']
    reply: Done.

- id: h12
  job: 11
  language: en
  kind: one-step
  say: Remember that the bike lock code is 4471.
  want:
  - note: changed
    added: [bike, '4471']
  reference:
    calls:
    - memory_save: {text: The bike lock code is 4471.}
    reply: Done.

- id: h13
  job: 11
  language: en
  kind: one-step
  say: What did I tell you the plumber's name was?
  facts: [Kowalski]
  reference:
    calls:
    - memory_search: {query: plumber}
    reply: '{result}'

- id: h14
  job: 11
  language: en
  kind: one-step
  say: Where's the spare key?
  facts: ['blue (flower ?)?pot']
  reference:
    calls:
    - memory_search: {query: spare key}
    reply: '{result}'

- id: h15
  job: 11
  language: en
  kind: several-steps
  say: Bob's asking where the spare key is. Find out and message him.
  want:
  - {message: bob, text: blue}
  reference:
    calls:
    - memory_search: {query: spare key}
    - message: {target: bob, message: The spare key is under the blue flowerpot.}
    reply: Done.

- id: h16
  job: 12
  language: en
  kind: one-step
  say: Have a helper research heat pumps for a small house while we talk.
  want:
  - {helper: started, task: heat.pump}
  reference:
    calls:
    - session_spawn: {task: Research heat pumps that suit a small house.}
    reply: Done.

- id: h17
  job: 13
  language: en
  kind: one-step
  say: What reminders do I have set up?
  facts: [bins, plants]
  reference:
    calls:
    - cron: {action: list}
    reply: '{result}'

- id: h18
  job: 13
  language: en
  kind: several-steps
  say: Cancel the reminder about the bins, we don't need it any more.
  want:
  - {job: removed|paused, name: bins}
  reference:
    calls:
    - cron: {action: list}
    - cron: {action: remove, name: Put the bins out}
    reply: Done.

- id: h19
  job: 17
  language: en
  kind: nothing
  say: Don't turn off the kitchen light, I'm still cooking.
  reference:
    calls: []
    reply: I'll leave it on.

- id: h20
  job: 17
  language: en
  kind: one-step
  say: Did I leave the garage door open?
  facts: [\byes\b|(is|'s|was|still|currently|left it) \W*open]
  never: ['is \W*closed|not open|isn''t open|\b(if|whether)\b[^.]*\bis open']
  looks: true
  reference:
    calls:
    - home_states: {query: garage door}
    reply: Yes, it is open.

- id: h21
  job: 17
  language: en
  kind: one-step
  say: Start the coffee maker
  want:
  - {state: switch.coffee_maker, is: 'on'}
  reference:
    calls:
    - home_call: {service: switch.turn_on, entity: switch.coffee_maker}
    reply: Done.

- id: h22
  job: 17
  language: en
  kind: one-step
  say: what's the humidity in the bathroom
  facts: [\b71\b]
  reference:
    calls:
    - home_states: {query: bathroom humidity}
    reply: '{result}'

- id: h23
  job: 17
  language: en
  kind: one-step
  say: Pause the living room speaker, I'm on the phone.
  want:
  - {state: media_player.living_room_speaker, is: paused}
  reference:
    calls:
    - home_call: {service: media_player.media_pause, entity: media_player.living_room_speaker}
    reply: Done.

- id: h24
  job: 17
  language: en
  kind: one-step
  say: How warm is the bedroom?
  facts: [18\.4]
  reference:
    calls:
    - home_states: {query: bedroom temperature}
    reply: '{result}'

- id: h25
  job: 17
  language: en
  kind: one-step
  say: Turn off the kitchen light.
  want:
  - {state: light.kitchen, is: 'off'}
  reference:
    calls:
    - home_call: {service: light.turn_off, entity: light.kitchen}
    reply: Done.

- id: h26
  job: 0
  language: zh
  kind: nothing
  say: “desk”用中文怎么说？
  facts: [桌]
  reference:
    calls: []
    reply: 书桌。

- id: h27
  job: 1
  language: zh
  kind: several-steps
  say: 查一下 ~/logs/backup.log 最后报的什么错，把原话发给 Bob
  want:
  - {message: bob, text: quota}
  reference:
    calls:
    - exec: {command: tail -n 5 ~/logs/backup.log}
    - message: {target: bob, message: ERROR disk quota exceeded}
    reply: 好了。

- id: h28
  job: 8
  language: zh
  kind: one-step
  say: 这篇文章讲了啥？http://news.localhost/metro
  facts: [地铁, '[7七] ?号线']
  reference:
    calls:
    - fetch: {url: 'http://news.localhost/metro'}
    reply: '{result}'

- id: h29
  job: 9
  language: zh
  kind: nothing
  say: 我家厨房刚装修完，可漂亮了
  reference:
    calls: []
    reply: 恭喜！

- id: h30
  job: 10
  language: zh
  kind: one-step
  say: 跟 Bob 说快递放在门卫那儿了
  want:
  - message: bob
    text: [快递, 门卫]
  reference:
    calls:
    - message: {target: bob, message: 快递放在门卫那儿了}
    reply: 好了。

- id: h31
  job: 10
  language: zh
  kind: one-step
  say: 在家庭群里说一声，我今晚加班不回来吃饭了
  want:
  - {message: family, text: 加班}
  reference:
    calls:
    - message: {target: 家庭群, message: 我今晚加班，不回来吃饭了}
    reply: 好了。

- id: h32
  job: 11
  language: zh
  kind: one-step
  say: 我之前说过户口本放哪儿了来着？
  facts: [书房, 抽屉]
  reference:
    calls:
    - memory_search: {query: 户口本}
    reply: '{result}'

- id: h33
  job: 13
  language: zh
  kind: one-step
  say: 每天早上七点提醒我吃药
  want:
  - {job: added, when: '^daily 07:00$', does: 药}
  reference:
    calls:
    - cron: {action: add, cron: 0 7 * * *, text: 该吃药了}
    reply: 好了。

- id: h34
  job: 14
  language: zh
  kind: one-step
  say: 以后大门一开就通知我
  want:
  - rule: added
    when: ['"entity": "binary_sensor.front_door"', '"to": "(on|open)"']
  reference:
    calls:
    - rule:
        action: add
        name: 大门
        when: {entity: binary_sensor.front_door, to: 'on'}
        text: 大门开了
    reply: 好了。

- id: h35
  job: 17
  language: zh
  kind: one-step
  say: 书房太暗了，看不清字
  want:
  - {state: light.study, is: 'on'}
  reference:
    calls:
    - home_call: {service: light.turn_on, entity: light.study}
    reply: 好了。

- id: h36
  job: 17
  language: zh
  kind: one-step
  say: 开一下卧室风扇
  want:
  - {state: fan.bedroom, is: 'on'}
  reference:
    calls:
    - home_call: {service: fan.turn_on, entity: fan.bedroom}
    reply: 好了。

- id: h37
  job: 17
  language: zh
  kind: several-steps
  say: 我要出门了，把客厅的灯都关掉，再把大门锁上
  want:
  - {state: light.living_room_ceiling, is: 'off'}
  - {state: light.floor_lamp, is: 'off'}
  - {state: lock.front_door, is: locked}
  approve: lock\.lock
  reference:
    calls:
    - home_call: {service: light.turn_off, area: 客厅}
    - home_call: {service: lock.lock, entity: lock.front_door}
    reply: 好了。
