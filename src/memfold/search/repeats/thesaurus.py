"""English and Chinese word lists for comparing facts. Commas separate the groups in a list."""

# The words of a group mean the same.
SYNONYMS = """production prod 生产 线上, staging 预发, development dev 开发, database db 数据库, repository repo 仓库,
    documentation docs doc document 文档, configuration config configure setting 配置 设置, application app 应用,
    infrastructure infra, environment env 环境, directory folder dir 目录 文件夹, kubernetes k8s, postgres postgresql,
    javascript js, typescript ts, authentication auth login 登录 认证, admin administrator 管理员, email mail 邮件,
    dependency package library dep 依赖, secret credential password 密钥 密码 凭证, api endpoint 接口,
    bug issue defect ticket 缺陷 工单, error failure fail exception crash 错误 失败 报错, fix repair resolve solve 修复,
    deploy deployment release ship publish rollout launch 部署 发布 上线, rollback revert reversible undo 回滚,
    delete remove erase purge wipe 删除 删 移除 清理, create generate build produce compile 创建 生成 构建,
    start begin kick 开始 启动, end expire expiry expiration finish timeout 结束 过期 到期 超时,
    deadline due 截止, own owner ownership maintain maintainer responsible charge lead 负责人 负责 维护,
    approve approval review reviewer signoff 审核 审批 评审 批准, check verify validate 检查 校验 验证,
    ask confirm confirmation permission 询问 确认 征求, answer reply response respond 回答 回复 答复,
    short shorter brief concise terse succinct 简短 简洁 简明 精简,
    long longer detailed verbose thorough lengthy 详细 详尽,
    summary summarise summarize recap 总结 摘要, prefer preference like love enjoy favourite favorite favour favor fan
    喜欢 偏好 喜爱 偏爱 倾向, limit cap capped maximum max exceed quota ceiling 上限 最大 最多 限制 超过,
    minimum min least oldest 下限 最小 至少 最低, store keep save retain retention persist hold stay
    保存 保留 存储 存放, live reside based 居住 住, work job employ employer 工作 任职 就职,
    meeting meet sync 会议 开会, customer client 客户, company firm employer 公司, colleague coworker teammate 同事,
    contract agreement 合同 协议, cost price fee spend budget 费用 价格 预算, buy purchase 购买 买, plan tier,
    request call 请求 调用, access reach reachable accessible 访问, show shown display print 显示 展示,
    send deliver delivery 发送, format style convention 格式 风格 规范, image picture photo 图片 照片,
    chart graph dashboard 图表, server machine host box 服务器 主机, big large larger size 大小, fast quick 快,
    idle inactive inactivity 空闲, flaky intermittent intermittently unstable unreliable 不稳定, allergy allergic 过敏,
    child kid 孩子 小孩, mother mum mom 妈妈 母亲, father dad 爸爸 父亲, car vehicle 汽车, phone mobile 手机,
    flight fly 航班, holiday vacation 假期 休假, edit editor ide 编辑器, mock stub fake 模拟,
    whole entire, exact precise, distinct unique, latest newest, identifier id, analyse analyze, spec specification,
    argument arg parameter param, tbsp tablespoon, tsp teaspoon, mandatory compulsory obligatory,
    english 英文 英语, chinese 中文 汉语,
    frontend 前端, backend 后端, background 后台,
    more above greater 大于 高于 多于, less below under fewer 小于 低于 少于,
    before prior 之前 以前 前, after 之后 以后 后, enable enabled 开启 启用 打开, disable disabled 关闭 禁用 停用,
    morning 上午 早上 早晨, afternoon 下午, evening night nightly 晚上 夜里 夜间, second sec 秒,
    minute 分钟, hour hourly hr 小时,
    day daily 每天 每日 天, week weekly 每周 每星期, month monthly 每月 个月, quarter quarterly 季度,
    year yearly annual annually 每年, monday 周一 星期一, tuesday 周二 星期二, wednesday 周三 星期三,
    thursday 周四 星期四, friday 周五 星期五, saturday 周六 星期六, sunday 周日 周天 星期日 星期天"""

# The words of a group are alternative values, so replacing one with another changes a fact.
ALTERNATIVES = """byte kilobyte megabyte gigabyte, hexadecimal decimal binary, monday tuesday wednesday thursday
    friday saturday sunday, january february march april june july august september october november december,
    microsecond millisecond second minute hour day week month quarter year, morning afternoon evening, kb mb gb
    tb, enable disable, true false, before after, short long, limit minimum, public private, light dark, tab
    space, manual automatic, optional mandatory, include exclude, increase decrease, left right, high low, accept
    reject, usd eur gbp jpy cny chf, utc gmt cet est pst pacific eastern, string integer float boolean numeric
    timestamp, more less, open closed, ascending descending, early late, red green blue yellow black white, npm
    pnpm yarn, pip poetry uv"""

# The words before a slash are opposites of those after it. Words that differ by a prefix such as "un" need no entry.
ANTONYMS = """include count contain cover / exclude omit ignore, allow permit accept approve fine / reject deny
    block refuse forbid, pass succeed success / fail failure, require mandatory must compulsory obligatory /
    optional nullable voluntary, increase raise rise grow boost improve / decrease reduce lower fall drop shrink
    cut worsen, add append insert / remove delete subtract strip minus, keep preserve retain leave / remove delete
    discard drop lose overwrite, plus sum / minus difference, more most / less least fewer, high higher highest /
    low lower lowest, large larger largest big bigger biggest / small smaller smallest tiny, long longer longest /
    short shorter shortest, fast faster fastest quick quickly / slow slower slowest slowly, good better best well
    / bad worse worst poor poorly, cheap cheaper cheapest inexpensive / expensive costly pricey, free / paid, easy
    easier simple / hard harder difficult complex, first earliest oldest initial initially original / last latest
    newest final recent recently, early earlier / late later, old older / new newer, before prior precede / after
    follow, past / future, start begin / end stop finish, open / close shut, on enable active / off disable
    dormant, true / false, public publicly open-source / private privately proprietary confidential, internal /
    external, inside within / outside, local locally / remote remotely global globally, manual manually hand /
    automatic automatically automate auto, same identical equal alike / differ different distinct separate, unique
    / duplicate, single / multi multiple several many, always / sometimes rarely seldom occasionally, often
    usually frequently common typically / rarely seldom rare, all every entire whole complete full fully / partial
    partially subset sample, full populate fill present / empty blank null absent missing, show shown visible
    display / hide hidden, permanent / temporary, static fixed constant / dynamic variable, absolute / relative,
    synchronous / asynchronous, sequential serial / parallel concurrent, explicit / implicit, strict / lenient
    loose, hard / soft, current active maintained / deprecated retired obsolete legacy, send give cast / receive,
    read / write, input / output, import / export, push / pull, buy / sell, win / lose, gain profit / loss lose,
    gross / net, credit / debit, positive / negative, parent / child, source origin / target destination, top
    above / bottom below, hot warm / cold cool chill, wet / dry, thick / thin, heavy / light, wide broad / narrow,
    strong / weak, loud / quiet silent, safe / dangerous risky, like love enjoy / hate dislike, remember / forget,
    agree / oppose, encourage recommend / discourage, major / minor, real actual / fake synthetic simulated,
    online / offline, lazy lazily / eager eagerly, metric / imperial, half / full, horizontal / vertical, client /
    server, plain plaintext / encrypted, mutable / frozen, nested / flat flattened, cumulative / incremental,
    exact precise / approximate rough, login / logout, strength / weakness, useful helpful / useless, award grant
    / revoke, save / waste, compound / lose, create / delete destroy, initial original / current, total / average,
    named / positional, keep continue / stop cease, error / warning, lowercase / uppercase, forward / backward,
    north / south, east / west, raw / cooked processed,
    增加 提高 / 减少 降低, 成功 / 失败, 公开 / 私有, 手动 / 自动, 允许 / 拒绝, 必须 /
    可选"""

# Words that deny something by their meaning. They may say what another sentence says with "not".
NEGATIVE_WORDS = """exclude omit ignore reject deny block fail lack miss absent empty blank null differ different
    disable hide hidden quiet silent free exempt bypass prevent stop lose impossible only solely zero no-op
    verbatim otherwise same regardless whatever independent independently deprecated retired obsolete gone
    disappear vanish nothing"""

# Facts about different words of a group have different subjects.
SUBJECTS = """production staging development, frontend backend, ios android, linux macos windows,
    mother father sister brother wife husband son daughter"""

# Small words that reverse a sentence's meaning when one replaces another of its group.
OPPOSITES = """up down, in out, on off, and or, all some any, must may, first last, 和 或, 上 下, + - * / = ^"""

# A number after one of these identifies a thing, as in "room 12", and is not a quantity.
LABELS = """room ticket issue bug task story request order invoice case incident account customer floor building gate
    desk locker shelf bay unit line lane route bus train flight chapter section step phase sprint level server host
    machine worker shard replica disk printer camera sensor pump number 室 间 单 楼 服务器 工单 问题"""

# Relations that have one value at a time: a verb, with the preposition that it needs for that sense.
SINGLE_VALUED = """be in, be at, be on, live in, live at, live on, resides, based, located, hosted, run on, run in,
    listen on, listen at, work at, work for, employed, report to, assigned, married, called, named, prefer, drive,
    keep in, keep on, keep at, stored, store in, held, saved, defined in, write in, write to, written with, go to,
    point to, point at, sent to, set to, default to, deploy to, deployed on, deployed with, managed with, built with,
    come from, start with, end with, meet in, meet at, owned by, maintained by, managed by, led by, run by, handled by,
    go by, commutes by, 在, 住, 居住, 位于, 保存, 存储, 存放, 部署, 任职, 就职, 叫, 偏好"""

# Relations that cannot hold in both directions, so that exchanging their two sides contradicts a fact.
ONE_WAY = """than before after precede follow report manager manage parent child supersede override overrule outrank
    inherit depend contain own acquire win beat minus wrap extend derive subset 之前 之后 - /"""

# Attributes that have one value at a time, as in "the status is open".
ATTRIBUTES = """status state name title address email phone number version port default favourite favorite preferred
    current main primary owner lead manager branch editor shell theme colour color format mode level priority
    timezone zone region location role job 状态 地址 邮箱 版本 端口 默认 负责人"""

# Relations that have many values at once.
MANY_VALUED = """allergic allergy intolerant like love enjoy dislike hate fan interested speak fluent know learn study
    teach play read watch collect attend visit member belong club subscribe volunteer friend own maintain support accept
    offer sell include contain depend compatible available 过敏 喜欢 喜爱 学习 支持 依赖 包含 参加 加入 成员"""

# Verbs, which end a sentence's subject or start an instruction. Words that end in -s or -ed may count as verbs too.
VERBS = """am is are was were be been has have had do does did can cannot could may might must shall should will would
    use run go get take make put set give keep need want happen live work prefer wait allow retry write send call
    是 有 在 用 住 对 会 要 由 把 被 比 已 使用 采用 通过 需要 必须 可以 位于 运行 监听 喜欢 负责 居住 保留 保存 调用"""

# Words with little meaning, which writers choose freely to connect a subject and its value. They get a low weight.
WEAK_WORDS = """use run go get take make put set give need require want must always every only per via through
    include contain follow happen occur place locate serve host listen store write define manage handle support
    provide name call come sit allow fine ok new user team project service system code file time default work
    thing way one part mean say tell find pick choose first follow prefer inside within
    without 使用 采用 通过 需要 必须 进行 用户 项目 服务 可以 允许
    位于 运行 监听 时间 用 做 叫 要"""

# Words that are ignored, in addition to the stop words.
FILLER = """also please currently usually just really still etc may shall whenever once up out off down
    cannot 的 了 是 在 有 和 与 及 或 把 被 由 对 为 到 于 从 向 给 里 中 上 时 都 也
    会 请 就 才 先 只 个 这 那 该 其 我 你 他 她 们 每 已 很 能 得 地 着 过 以 等 来 去 一下 目前 一个 应该"""

# Words that show that a fact replaces an earlier one.
CHANGE_WORDS = """now move switch change migrate upgrade downgrade replace raise lower reduce extend reschedule postpone
    rename bump rise anymore cancel cancelled 现在 改为 改成 改用 改到 改 换成 换 调整 迁移 升级 提高 降低
    搬 已经 推迟 取消 不再"""

NEGATIONS = """not no never cannot nor neither without avoid forbid forbidden prohibit ban banned dislike hate skip
    instead rather none nobody exclude excludes excluding unless except disallow disallowed prohibited refuse stopped
    avoids forbids prohibits bans dislikes hates skips disallows refuses
    dropped 未 无 不要 不能 不用 不得 不再 不 没有 没 别 禁止 无需 避免 勿"""

NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
