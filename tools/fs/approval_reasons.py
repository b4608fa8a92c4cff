"""Why a call waits for an owner, in the words that the owner reads."""

from enum import Enum
from typing import NamedTuple

from tools.caller import Principal


class ReasonKind(Enum):
    CREDENTIALS = ("it reads {}, where credentials are kept", "它会读取保存凭据的位置 {}")
    CREDENTIALS_BELOW = (
        "it reads a folder that contains {}, where credentials are kept",
        "它读取的文件夹包含保存凭据的位置 {}",
    )
    LISTS_MEDIA = (
        "it lists {}, which holds every chat's photos and files",
        "它会列出 {}，其中有所有聊天的照片和文件",
    )
    GUEST_OUTSIDE = (
        "someone who is not an owner would read {}, outside the workspace",
        "非所有者将读取工作区之外的 {}",
    )
    TOO_MANY_FILES = ("{} has too many files to check", "{} 中的文件太多，无法逐一检查")
    WRITES_OUTSIDE = ("it changes {}, outside the workspace", "它会修改工作区之外的 {}")
    WRITES_PROTECTED = (
        "it changes {}, where settings or credentials are kept",
        "它会修改保存设置或凭据的位置 {}",
    )
    WRITES_INSTRUCTIONS = (
        "it changes {}, which decides what the agent or Git does later",
        "它会修改 {}，这会影响智能体或 Git 之后的行为",
    )
    NOT_READ_ONLY = ('"{}" is not known to be read-only', "无法确定“{}”是只读命令")
    OPTION = (
        '"{}" may write, run a program or read other files',
        "“{}”可能写入文件、运行程序或读取其他文件",
    )
    REDIRECT = ("it writes to the file {}", "它会写入文件 {}")
    UNCLEAR = ('"{}" cannot be checked before it runs', "无法在运行前检查“{}”")
    ENVIRONMENT = ("it sets its own environment ({})", "它设置了自己的环境变量（{}）")
    SECRET_VARIABLE = ('"{}" may show secrets in the environment', "“{}”可能泄露环境变量中的机密")
    OTHER_USER = ('"{}" runs a command as another user', "“{}”会以其他用户的身份运行命令")
    PLANTED = ("{} can make this command run other programs", "{} 可能让这条命令运行其他程序")
    OTHER_SHELL = ("lines for the shell {} cannot be checked", "无法检查 {} 的命令行")
    NOT_LISTED = ('"{}" is not in tools.exec.allowlist', "“{}”不在 tools.exec.allowlist 中")
    ALWAYS = ('tools.exec.ask is "{}"', 'tools.exec.ask 设置为 "{}"')
    INPUT = ('input can make "{}" do anything', "输入的内容可能让“{}”执行任何操作")
    LEAVES_SANDBOX = ("it would run outside the sandbox, on {}", "它将在沙箱之外的 {} 上运行")

    def of(self, subject: object) -> "Reason":
        return Reason(self, brief(visible(str(subject))))


class Reason(NamedTuple):
    why: ReasonKind
    subject: str

    @property
    def shows_secrets(self) -> bool:
        return self.why in (
            ReasonKind.CREDENTIALS,
            ReasonKind.CREDENTIALS_BELOW,
            ReasonKind.SECRET_VARIABLE,
        )

    def told_to(self, principal: Principal) -> str:
        return principal.say(*self.why.value).format(self.subject)


def brief(text: str) -> str:
    return text if len(text) <= 200 else text[:200] + "…"


def visible(text: str) -> str:
    """Spells out control and direction characters, which could disguise what is shown."""
    return "".join(
        char if char.isprintable() or char in "\n\t\u3000" else ascii(char)[1:-1] for char in text
    )
