"""What people call the things in a house, and what they say to work them."""

KINDS = {
    "light": "light|lamp|lighting|dark|灯|太暗|太黑",
    "switch": "plug|socket|插座",
    "fan": "fan|风扇|电扇",
    "climate": "thermostat|heating|heat|heater|air con|air conditioning|ac|空调|暖气|温控|地暖",
    "cover": "blind|curtain|shade|shutter|窗帘|百叶",
    "lock": "lock|locked|unlock|unlocked|锁",
    "media_player": "music|speaker|volume|song|playing|radio|音乐|音箱|音量|歌",
    "vacuum": "vacuum|hoover|扫地",
    "todo": "shopping list|to do list|购物清单|待办",
    "temperature": "temperature|warm|cold|hot|degrees|chilly|温度|几度|多少度|冷|热",
    "humidity": "humidity|humid|damp|湿度|潮",
    "power": "power|electricity|watts|功率|用电",
    "door": "door|门",
    "garage": "garage door|车库门",
    "window": "window|窗户",
    "motion": "motion|movement|有人",
}
"""By domain or device class."""

UTILITIES = {
    "solar": "solar|solar energy|solar power|太阳能|光伏|发电|发电量",
    "energy": (
        "energy|electricity|power|kwh|energy use|energy usage|power usage|electricity usage"
        "|energy consumption|power consumption|用电|用电量|电量|耗电|耗电量|能源|多少电|度电"
    ),
    "gas": "gas|燃气|天然气|煤气",
    "water": "water|用水|用水量|水量|多少水",
}
"""What the Energy dashboard counts for the whole house."""

ON = "on|start|dark|打开|开|太暗|太黑|启动"
OFF = "off|out|kill|stop|关|熄|停"
_SET = "set|to|at|dim|brighten|make|调|设"
_SWITCHING = {"turn_on": ON, "turn_off": OFF}

SERVICES = {
    **dict.fromkeys(("light", "switch", "input_boolean", "humidifier"), _SWITCHING),
    "fan": _SWITCHING | {"set_percentage": _SET},
    "climate": _SWITCHING | {"set_temperature": _SET},
    "cover": {
        "open_cover": "open|raise|up|打开|拉开|开",
        "close_cover": "close|shut|lower|down|关|拉上|合上",
        "set_cover_position": f"{_SET}|open|close|lower|raise|开",
    },
    "lock": {
        "lock": "^lock|^locking|锁上|锁好|上锁|锁一下|锁了",
        "unlock": "unlock|unlocking|解锁|开锁",
    },
    "media_player": _SWITCHING
    | {
        "media_pause": "pause|暂停",
        "media_play": "play|resume|unpause|播放|继续",
        "media_next_track": "skip|next|下一首",
        "volume_up": "louder|up|大声|大一点|调大",
        "volume_down": "quieter|down|小声|小一点|调小",
        "volume_set": f"{_SET}|volume|音量",
    },
    "vacuum": {"start": "start|clean|^vacuum|开始|打扫", "return_to_base": "dock|home|stop|回|停"},
    "scene": {"turn_on": f"{ON}|activate|set|scene|场景"},
    "button": {"press": "press|push|按"},
}
"""For each domain, the wordings that ask for each of its everyday services."""

VERBS = "|".join(cue for services in SERVICES.values() for cue in services.values())
FILLER = (
    "turn|turning|switch|switching|put|get|closing|opening|too|bit|back|right away|thanks|percent"
    "|brightness|room|half way|halfway"
    "|down|light|degree|one"
    "|掉上到成为度给间一半|一下|亮度|有点"
)
PROVISOS = (
    "except|but|apart from|other than|unless|not|no wait|i mean|when|whenever|if|once|after|before"
    "|until|later|tomorrow|tonight|for a|in a|minute|hour"
    "|除了|以外|除非|不对|如果|要是|的时候|等|以后"
    "|之后|待会|一会|明天|分钟|小时"
)
"""With one of these, the words do not simply say what to do now."""
PASSING_ON = "^tell|^ask|^remind|^let|^message|^text|^告诉|^提醒|^跟|^叫"
EVERYTHING = "all|every|both|所有|全部|都"

COLOURS = {
    "red": "red|红",
    "orange": "orange|橙",
    "yellow": "yellow|黄",
    "green": "green|绿",
    "blue": "blue|蓝",
    "purple": "purple|紫",
    "pink": "pink|粉",
    "white": "white|白色",
}

CONDITION = (
    "when|whenever|if|every time|each time|any time|as soon as|once|一旦|每当|如果|要是|时|就"
)
STATES = {
    "open": "opens|opened|开",
    "closed": "closes|closed|shuts|关",
    "unlocked": "unlocked|unlocks|解锁",
    "locked": "locked|锁上",
    "on": "turns on|comes on|goes on|turned on|switched on|motion|movement|detected|有人|开",
    "off": "turns off|goes off|turned off|switched off|关",
    "above": "above|over|more than|exceeds|超过|高于",
    "below": "below|under|less than|低于",
}
STATES_OF = {
    "binary_sensor": ("open", "closed", "on", "off"),
    "cover": ("open", "closed"),
    "lock": ("unlocked", "locked"),
    "sensor": ("above", "below"),
}
"""Every other domain is on or off."""
