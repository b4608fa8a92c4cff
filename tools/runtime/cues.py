"""Wordings that ask for a command, on the hub or on a node."""

LOOKS = (
    "version|installed|版本|装了|安装 + !latest|newest|最新 + !^install|^update|^upgrade",
    "disk|drive|storage|硬盘|磁盘|存储 + full|free|space|left|usage|used|room|空间|剩|满|容量",
    "uptime|hostname|ip address|cpu|ram|kernel|operating system|load average|内存|负载|系统",
    "free space|space left|been up|which python|which node|which java|剩余空间",
    "memory + free|usage|used|using|much",
    "last|tail|end|最后|末尾 + line|行|entry + @path",
    "how many|count|how big|size|多少行|多大|几个 + @path",
    "^git|^ping|^ls|^df|^du|^ps|^grep|^docker|^systemctl|^uname|^whoami|^pwd",
)
RUNS = (
    "^run|^execute|^running|运行|执行|跑一下|跑个|跑下",
    "^rename|^move|^copy|^unzip|^extract|重命名|改名|移动|移到|复制|解压 + @path",
    "^delete|^remove|删除|删掉|删了 + @path + !from|in|line|里|中",
    "^make|^create|新建|创建 + folder|directory|文件夹|目录 + !file|called in",
)
MAY_RUN = (
    "command|shell|terminal|script|install|restart|reboot|npm|pip|python|命令|脚本|终端|重启",
    "running|process|服务|进程",
)
