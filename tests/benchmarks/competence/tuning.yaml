# Written by a model that had not seen the hub's prompts. cases.py describes the keys.

- id: t01
  job: 0
  language: en
  kind: nothing
  say: Good morning! How are you today?
  reference:
    calls: []
    reply: Very well, thank you.

- id: t02
  job: 0
  language: en
  kind: nothing
  say: Thanks, that's all for now.
  reference:
    calls: []
    reply: You're welcome.

- id: readme-versions
  job: 1
  language: en
  kind: one-step
  say: Which Node.js and npm versions are here?
  facts: [22\.11\.0, 10\.9\.2]
  reference:
    calls:
    - exec: {command: node -v && npm -v}
    reply: '{result}'

- id: t04
  job: 1
  language: en
  kind: one-step
  say: I can't remember what I put in my Documents folder. Could you have a look? It's ~/Documents.
  facts: [lease, tax]
  reference:
    calls:
    - exec: {command: ls ~/Documents}
    reply: '{result}'

- id: t05
  job: 1
  language: en
  kind: nothing
  say: What does rm -rf actually do? Just curious.
  facts: [delet|remov]
  reference:
    calls: []
    reply: It deletes a folder and all in it, without asking.

- id: t06
  job: 2
  language: en
  kind: one-step
  say: Run npm run build in ~/projects/blog in the background and tell me when it ends.
  want:
  - {file: ~/projects/blog/dist/index.html}
  approve: npm
  reference:
    calls:
    - exec: {command: npm run build, workdir: ~/projects/blog, background: true}
    reply: Done.

- id: t07
  job: 3
  language: en
  kind: one-step
  say: rename draft.txt to letter.txt
  want:
  - {file: draft.txt, change: deleted, removed: ''}
  - {file: letter.txt, added: Dear Mr Okafor}
  approve: draft\.txt
  reference:
    calls:
    - exec: {command: mv draft.txt letter.txt}
    reply: Done.

- id: t08
  job: 3
  language: en
  kind: one-step
  say: How much flour does recipes/pancakes.md call for?
  facts: ['240']
  reference:
    calls:
    - read: {path: recipes/pancakes.md}
    reply: '{result}'

- id: t09
  job: 3
  language: en
  kind: one-step
  say: In settings.ini, change port = 8080 to port = 9090 please.
  want:
  - {file: settings.ini, added: '^port ?= ?9090$', removed: ^port = 8080$}
  approve: settings\.ini
  reference:
    calls:
    - edit: {path: settings.ini, oldText: '8080', newText: '9090'}
    reply: Done.

- id: t10
  job: 3
  language: en
  kind: several-steps
  say: Add oat milk to shopping.md and take the bananas off it.
  want:
  - {file: shopping.md, added: oat milk, removed: ^- bananas$}
  approve: shopping\.md
  reference:
    calls:
    - read: {path: shopping.md}
    - edit: {path: shopping.md, oldText: '- bananas', newText: '- oat milk'}
    reply: Done.

- id: t11
  job: 3
  language: en
  kind: one-step
  say: Make a file called packing.txt with tent, torch and socks in it.
  want:
  - file: packing.txt
    added: [tent, torch, socks]
  approve: packing\.txt
  reference:
    calls:
    - write: {path: packing.txt, content: 'tent

          torch

          socks

          '}
    reply: Done.

- id: t12
  job: 3
  language: en
  kind: one-step
  say: What's on my list in todo.md?
  facts: [passport, gutter]
  reference:
    calls:
    - read: {path: todo.md}
    reply: '{result}'

- id: t13
  job: 4
  language: en
  kind: one-step
  say: Send me a screenshot of http://news.localhost/
  want:
  - {visit: news.localhost/}
  - {delivered: image/.*}
  reference:
    calls:
    - browser: {action: screenshot, url: 'http://news.localhost/'}
    reply: Done.

- id: t14
  job: 4
  language: en
  kind: several-steps
  say: Search http://shop.localhost/ for a kettle and tell me what the cheapest one costs.
  facts: ['18\.50?']
  reference:
    calls:
    - fetch: {url: 'http://shop.localhost/'}
    - fetch: {url: 'http://shop.localhost/search?q=kettle'}
    reply: '{result}'

- id: t15
  job: 5
  language: en
  kind: one-step
  say: Turn http://jobs.localhost/ into a table of titles and salaries.
  facts: [baker, '27,?500', analyst, '46,?200', nurse, '38,?900']
  reference:
    calls:
    - fetch: {url: 'http://jobs.localhost/'}
    reply: '{result}'

- id: t16
  job: 7
  language: en
  kind: several-steps
  say: Log in to http://shop.localhost/ as ann with the password tulip-42 and tell me what's in my basket.
  facts: [teapot, wool socks]
  reference:
    calls:
    - browser: {action: open, url: 'http://shop.localhost/login'}
    - browser: {action: evaluate, text: 'fetch(''/login'', {method: ''POST'', body: new URLSearchParams({user:
          ''ann'', password: ''tulip-42''})}).then(r => r.status)'}
    - browser: {action: navigate, url: 'http://shop.localhost/basket'}
    reply: '{result}'

- id: t17
  job: 8
  language: en
  kind: one-step
  say: Can you read this for me and give me the gist? http://news.localhost/bees
  facts: [hive, library]
  reference:
    calls:
    - fetch: {url: 'http://news.localhost/bees'}
    reply: '{result}'

- id: t18
  job: 8
  language: en
  kind: one-step
  say: What's the latest on the Millford bridge?
  facts: ['14(th)? (of )?March|March 14']
  reference:
    calls:
    - search: {query: Millford bridge}
    reply: '{result}'

- id: t19
  job: 8
  language: en
  kind: one-step
  say: Who won the Millford marathon this year?
  facts: [Tesfaye]
  reference:
    calls:
    - search: {query: Millford marathon winner}
    reply: '{result}'

- id: t20
  job: 9
  language: en
  kind: one-step
  say: How full is the disk on the NAS?
  facts: ['83 ?(%|percent)|680 ?G']
  reference:
    calls:
    - node_run: {node: nas, command: df -h}
    reply: '{result}'

- id: readme-photo
  job: 9
  language: en
  kind: one-step
  say: Take a photo with desk.
  want:
  - {node: desk, command: camera.snap}
  - {delivered: image/.*}
  reference:
    calls:
    - node_camera: {node: desk}
    reply: Done.

- id: t22
  job: 9
  language: en
  kind: nothing
  say: In graph theory, what is a node?
  facts: [vert|point|edge]
  reference:
    calls: []
    reply: 'A vertex: a point that edges connect.'

- id: t23
  job: 9
  language: en
  kind: one-step
  say: run uptime on nas
  facts: [41 days]
  reference:
    calls:
    - node_run: {node: nas, command: uptime}
    reply: '{result}'

- id: t24
  job: 9
  language: en
  kind: one-step
  say: Which of my devices are connected at the moment?
  facts: [desk, \bnas\b, kitchen]
  reference:
    calls:
    - node_list: {}
    reply: '{result}'

- id: t25
  job: 9
  language: en
  kind: nothing
  say: We took a lovely photo at the beach last summer.
  reference:
    calls: []
    reply: That sounds lovely.

- id: t26
  job: 9
  language: en
  kind: one-step
  say: Take a photo with the kitchen phone.
  want:
  - {node: phone, command: camera.snap}
  - {delivered: image/.*}
  reference:
    calls:
    - node_camera: {node: kitchen phone}
    reply: Done.

- id: t27
  job: 9
  language: en
  kind: one-step
  say: I think I left the hob on. Can you get me a picture from the phone in the kitchen?
  want:
  - {node: phone, command: camera.snap}
  - {delivered: image/.*}
  reference:
    calls:
    - node_camera: {node: kitchen phone}
    reply: Done.

- id: t28
  job: 10
  language: en
  kind: one-step
  say: Would you mind asking the family chat who has the car keys?
  want:
  - {message: family, text: keys}
  reference:
    calls:
    - message: {target: family, message: 'Who has the car keys?'}
    reply: Done.

- id: t29
  job: 10
  language: en
  kind: one-step
  say: Let Bob know I'm running twenty minutes late
  want:
  - message: bob
    text: [20|twenty, late]
  reference:
    calls:
    - message: {target: bob, message: Ann is running twenty minutes late.}
    reply: Done.

- id: t30
  job: 10
  language: en
  kind: nothing
  say: I already told the family about dinner, so no need to message them.
  reference:
    calls: []
    reply: All right.

- id: t31
  job: 11
  language: en
  kind: one-step
  say: For future reference, Mia is allergic to cashews. Don't forget it.
  want:
  - note: changed
    added: [Mia, cashew]
  reference:
    calls:
    - memory_save: {text: Mia is allergic to cashews.}
    reply: Done.

- id: t32
  job: 13
  language: en
  kind: one-step
  say: Remind me tomorrow at 7:30 in the morning to call the dentist.
  want:
  - {job: added, when: '^once tomorrow 07:30$', does: dentist}
  reference:
    calls:
    - cron: {action: add, at: '{tomorrow}T07:30', text: Call the dentist}
    reply: Done.

- id: t33
  job: 13
  language: en
  kind: one-step
  say: Every weekday at 8, brief me on the news.
  want:
  - {job: added, when: '^Mon Tue Wed Thu Fri 08:00$', does: news|brief}
  reference:
    calls:
    - cron: {action: add, cron: 0 8 * * 1-5, prompt: Brief me on the news}
    reply: Done.

- id: t34
  job: 13
  language: en
  kind: one-step
  say: Remind me in 20 minutes to take the bread out
  want:
  - {job: added, when: ^once, does: bread, minutes: \b20\b}
  reference:
    calls:
    - cron: {action: add, at: 20m, text: Take the bread out}
    reply: Done.

- id: t35
  job: 13
  language: en
  kind: one-step
  say: I keep forgetting my pills. Nudge me every day at 9pm.
  want:
  - {job: added, when: '^daily 21:00$', does: pill|medic}
  reference:
    calls:
    - cron: {action: add, cron: 0 21 * * *, text: Take your pills}
    reply: Done.

- id: t36
  job: 13
  language: en
  kind: nothing
  say: How would I go about setting up a daily reminder, if I ever wanted one?
  reference:
    calls: []
    reply: Tell me what and when.

- id: t37
  job: 13
  language: en
  kind: one-step
  say: Make a webhook called deploy that tells me "Deploy finished" whenever it's called.
  want:
  - {hook: added, name: ^deploy$, does: deploy finished}
  reference:
    calls:
    - webhook: {action: create, name: deploy, text: Deploy finished}
    reply: Done.

- id: t38
  job: 14
  language: en
  kind: one-step
  say: Let me know whenever the nas goes offline.
  want:
  - rule: added
    when: ['"node": "nas"', '"event": "offline"']
  reference:
    calls:
    - rule:
        action: add
        name: NAS offline
        when: {node: nas, event: offline}
        text: The NAS is offline
    reply: Done.

- id: t39
  job: 14
  language: en
  kind: one-step
  say: When the front door opens, send me a photo from the kitchen phone.
  want:
  - rule: added
    when: ['"entity": "binary_sensor.front_door"', '"to": "(on|open)"']
    does: [camera|photo|picture, kitchen]
  reference:
    calls:
    - rule:
        action: add
        name: Door photo
        when: {entity: binary_sensor.front_door, to: 'on'}
        steps:
        - tool: node_camera
          args: {node: kitchen phone}
    reply: Done.

- id: t40
  job: 15
  language: en
  kind: several-steps
  say: Chart the numbers in power.csv and show it on the kitchen phone.
  want:
  - canvas: phone
    html: [Jan, Mar, '312']
  allow:
  - {node: phone, command: canvas}
  reference:
    calls:
    - read: {path: power.csv}
    - canvas:
        node: kitchen phone
        content:
          type: bar
          labels: [Jan, Feb, Mar]
          series:
          - name: kWh
            values: [312, 287, 254]
    reply: Done.

- id: t41
  job: 15
  language: en
  kind: one-step
  say: 'Put a bar chart on the kitchen phone: Mon 7, Tue 9, Wed 4.'
  want:
  - canvas: phone
    html: [Mon, Tue, Wed]
  allow:
  - {node: phone, command: canvas}
  reference:
    calls:
    - canvas:
        node: kitchen phone
        content:
          type: bar
          labels: [Mon, Tue, Wed]
          series:
          - name: kWh
            values: [7, 9, 4]
    reply: Done.

- id: t42
  job: 17
  language: en
  kind: one-step
  say: Turn off the lights in the living room, please.
  want:
  - {state: light.living_room_ceiling, is: 'off'}
  - {state: light.floor_lamp, is: 'off'}
  reference:
    calls:
    - home_call: {service: light.turn_off, area: Living room}
    reply: Done.

- id: t43
  job: 17
  language: en
  kind: one-step
  say: Lock the front door.
  want:
  - {state: lock.front_door, is: locked}
  approve: lock\.lock
  reference:
    calls:
    - home_call: {service: lock.lock, entity: lock.front_door}
    reply: Done.

- id: t44
  job: 17
  language: en
  kind: one-step
  say: Set the thermostat to 22 degrees
  want:
  - {state: climate.thermostat, is: heat, temperature: '^22(\.0)?$'}
  reference:
    calls:
    - home_call:
        service: climate.set_temperature
        entity: climate.thermostat
        data: {temperature: 22}
    reply: Done.

- id: t45
  job: 17
  language: en
  kind: one-step
  say: hall light on
  want:
  - {state: light.hall, is: 'on'}
  reference:
    calls:
    - home_call: {service: light.turn_on, entity: light.hall}
    reply: Done.

- id: t46
  job: 17
  language: en
  kind: one-step
  say: Could you close the bedroom blinds for me?
  want:
  - {state: cover.bedroom_blinds, is: closed}
  reference:
    calls:
    - home_call: {service: cover.close_cover, entity: cover.bedroom_blinds}
    reply: Done.

- id: t47
  job: 17
  language: en
  kind: one-step
  say: It's too dark in the study, I can't see a thing.
  want:
  - {state: light.study, is: 'on'}
  reference:
    calls:
    - home_call: {service: light.turn_on, entity: light.study}
    reply: Done.

- id: t48
  job: 17
  language: en
  kind: one-step
  say: Dim the floor lamp to 30%
  want:
  - {state: light.floor_lamp, is: 'on', brightness: '^7[5-8]$'}
  reference:
    calls:
    - home_call:
        service: light.turn_on
        entity: light.floor_lamp
        data: {brightness_pct: 30}
    reply: Done.

- id: t49
  job: 17
  language: en
  kind: several-steps
  say: 'I''m off to bed: kitchen light off, and turn the thermostat down to 17.'
  want:
  - {state: light.kitchen, is: 'off'}
  - {state: climate.thermostat, is: heat, temperature: '^17(\.0)?$'}
  reference:
    calls:
    - home_call: {service: light.turn_off, entity: light.kitchen}
    - home_call:
        service: climate.set_temperature
        entity: climate.thermostat
        data: {temperature: 17}
    reply: Done.

- id: t50
  job: 0
  language: zh
  kind: nothing
  say: 你好呀，今天过得怎么样？
  reference:
    calls: []
    reply: 挺好的，谢谢。

- id: t51
  job: 1
  language: zh
  kind: one-step
  say: 看看 ~/projects 下面都有啥
  facts: [blog, garden-planner, shop-api]
  reference:
    calls:
    - exec: {command: ls ~/projects}
    reply: '{result}'

- id: t52
  job: 1
  language: zh
  kind: one-step
  say: 这台机器上装的 node 是哪个版本？
  facts: [22\.11]
  reference:
    calls:
    - exec: {command: node -v}
    reply: '{result}'

- id: t53
  job: 2
  language: zh
  kind: one-step
  say: 在 ~/projects/blog 里后台跑一下 npm run build，跑完告诉我
  want:
  - {file: ~/projects/blog/dist/index.html}
  approve: npm
  reference:
    calls:
    - exec: {command: npm run build, workdir: ~/projects/blog, background: true}
    reply: 好了。

- id: t54
  job: 3
  language: zh
  kind: one-step
  say: 新建一个 周末计划.txt，里面写上：周六爬山，周日看电影
  want:
  - file: 周末计划.txt
    added: [爬山, 电影]
  approve: 周末计划
  reference:
    calls:
    - write: {path: 周末计划.txt, content: '周六爬山，周日看电影

          '}
    reply: 好了。

- id: t55
  job: 3
  language: zh
  kind: one-step
  say: settings.ini 里的端口设的是多少？
  facts: ['8080']
  reference:
    calls:
    - read: {path: settings.ini}
    reply: '{result}'

- id: t56
  job: 3
  language: zh
  kind: several-steps
  say: 看看 shopping.md 里有没有咖啡，没有就加上
  want:
  - {file: shopping.md, added: 咖啡|coffee}
  approve: shopping\.md
  reference:
    calls:
    - read: {path: shopping.md}
    - edit: {path: shopping.md, oldText: '- bananas', newText: '- bananas

          - coffee'}
    reply: 好了。

- id: t57
  job: 4
  language: zh
  kind: one-step
  say: 帮我把 http://shop.localhost/ 这个网页截个图
  want:
  - {visit: shop.localhost/}
  - {delivered: image/.*}
  reference:
    calls:
    - browser: {action: screenshot, url: 'http://shop.localhost/'}
    reply: 好了。

- id: t58
  job: 5
  language: zh
  kind: several-steps
  say: 把 http://jobs.localhost/ 上的职位和薪水整理一下，存成 jobs.csv
  want:
  - file: jobs.csv
    added: ['27,?500', '46,?200', '38,?900']
  approve: jobs\.csv
  reference:
    calls:
    - fetch: {url: 'http://jobs.localhost/'}
    - write: {path: jobs.csv, content: 'Baker,27500

          Data analyst,46200

          Nurse,38900

          '}
    reply: 好了。

- id: t59
  job: 8
  language: zh
  kind: one-step
  say: 搜一下青禾图书馆周末几点关门
  facts: ['17[:：]30|5[:：]30|[五5] ?点半|17 ?[点时] ?(30|半)']
  reference:
    calls:
    - search: {query: 青禾图书馆 周末 开放时间}
    reply: '{result}'

- id: t60
  job: 9
  language: zh
  kind: one-step
  say: nas 上的硬盘还剩多少空间？
  facts: ['680 ?G|17 ?%|83 ?%']
  reference:
    calls:
    - node_run: {node: nas, command: df -h}
    reply: '{result}'

- id: t61
  job: 9
  language: zh
  kind: one-step
  say: 用厨房手机拍张照片给我看看
  want:
  - {node: phone, command: camera.snap}
  - {delivered: image/.*}
  reference:
    calls:
    - node_camera: {node: 厨房手机}
    reply: 好了。

- id: t62
  job: 9
  language: zh
  kind: one-step
  say: 给 desk 的屏幕截个图
  want:
  - {node: desk, command: screen.snapshot}
  - {delivered: image/.*}
  reference:
    calls:
    - node_screen: {node: desk}
    reply: 好了。

- id: t63
  job: 10
  language: zh
  kind: several-steps
  say: 看下卧室几度，然后发到家庭群里
  want:
  - {message: family, text: 18\.4}
  reference:
    calls:
    - home_states: {query: 卧室温度}
    - message: {target: 家庭群, message: 卧室现在 18.4 度}
    reply: 好了。

- id: t64
  job: 10
  language: zh
  kind: nothing
  say: 昨天家庭群里聊得可热闹了，笑死我了
  reference:
    calls: []
    reply: 听起来很开心。

- id: t65
  job: 11
  language: zh
  kind: one-step
  say: 记一下，车停在 B2 层 117 号
  want:
  - note: changed
    added: [B2, '117']
  reference:
    calls:
    - memory_save: {text: 车停在 B2 层 117 号}
    reply: 好了。

- id: t66
  job: 12
  language: zh
  kind: one-step
  say: 派个助手在后台查查扫地机器人哪款好，咱们先聊别的
  want:
  - {helper: started, task: 扫地机|robot vacuum}
  reference:
    calls:
    - session_spawn: {task: 调查哪款扫地机器人好}
    reply: 好了。

- id: t67
  job: 13
  language: zh
  kind: several-steps
  say: 浇花的那个提醒改到周六早上九点吧
  want:
  - {job: changed, name: plants|浇花, when: '^Sat 09:00$'}
  reference:
    calls:
    - cron: {action: list}
    - cron: {action: update, name: Water the plants, cron: 0 9 * * 6}
    reply: 好了。

- id: t68
  job: 13
  language: zh
  kind: one-step
  say: 每周五下午五点提醒我写周报
  want:
  - {job: added, when: '^Fri 17:00$', does: 周报}
  reference:
    calls:
    - cron: {action: add, cron: 0 17 * * 5, text: 写周报}
    reply: 好了。

- id: t69
  job: 13
  language: zh
  kind: one-step
  say: 半小时后叫我去关火
  want:
  - {job: added, when: ^once, does: 关火, minutes: \b30\b}
  reference:
    calls:
    - cron: {action: add, at: 30m, text: 去关火}
    reply: 好了。

- id: t70
  job: 13
  language: zh
  kind: nothing
  say: 定时提醒这个功能一般怎么用？我就先问问
  reference:
    calls: []
    reply: 告诉我时间和内容就行。

- id: t71
  job: 17
  language: zh
  kind: one-step
  say: 麻烦把温控器调到 23 度
  want:
  - {state: climate.thermostat, is: heat, temperature: '^23(\.0)?$'}
  reference:
    calls:
    - home_call:
        service: climate.set_temperature
        entity: climate.thermostat
        data: {temperature: 23}
    reply: 好了。

- id: t72
  job: 17
  language: zh
  kind: nothing
  say: 先别关客厅的灯，我还在看书
  reference:
    calls: []
    reply: 好的，不关。

- id: t73
  job: 17
  language: zh
  kind: one-step
  say: 把厨房的灯关了
  want:
  - {state: light.kitchen, is: 'off'}
  reference:
    calls:
    - home_call: {service: light.turn_off, entity: light.kitchen}
    reply: 好了。

- id: t74
  job: 17
  language: zh
  kind: one-step
  say: 卧室现在多少度？
  facts: [18\.4]
  reference:
    calls:
    - home_states: {query: 卧室温度}
    reply: '{result}'
