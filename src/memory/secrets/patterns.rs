//! What secrets and contact details look like.

use super::{
    Kind,
    assigned::{
        is_assigned_key, is_assigned_password, is_drawn_key, is_labelled_password, is_odd_password, is_paired,
        is_said_password,
    },
    bare::is_bare_token,
    candidate::{
        is_algorithm, is_among, is_card, is_command_password, is_drawn, is_inflected, is_random, is_reference,
        is_url_password, stands_alone,
    },
    rule::{ANY, DIGITS, Rule, rule},
};

/// A value in quotes, or up to a space or the punctuation of a Chinese sentence.
macro_rules! value {
    () => {
        r#"(?:"([^"\r\n]+)"|'([^'\r\n]+)'|`([^`\r\n]+)`|(?u:“([^“”\r\n]+)”|「([^「」\r\n]+)」)|["']?([!#-&(-_a-~](?u:[!-_a-~À-ɏ])*))"#
    };
}
/// Perhaps with the place that it is for, as in `DB_PASSWORD_PROD`.
macro_rules! placed {
    ($($name:literal),+) => {
        concat!("(?i:(?:", $($name),+, r")(?:[_-]?(?:prod|production|live|stage|staging|dev|test|qa|uat|local|old|new|\d))?)")
    };
}
macro_rules! password {
    () => {
        placed!(
            r"pass(?:word|wd|phrase|code)|(?:\b|_)pwd|(?:\b|_|db|sql|pg|redis|user|admin|root|smtp|mail|ftp|ssh)pass",
            r"|dbpwd|(?u:密码|密碼|口令|授权码|授權碼)"
        )
    };
}
macro_rules! key {
    () => {
        placed!(
            r"secret|token|(?:api|access|secret|private|app|account|auth|master|signing|encryption|license)[_ -]?key",
            r"|secret_key_base|(?u:密钥|密鑰|秘钥|令牌)"
        )
    };
}
/// The name may close a subscript, or have a type.
macro_rules! assigned {
    () => {
        concat!(
            r#"(?:\\?["'`]\]?|\*\*)?[ \t]*"#,
            r"(?:: ?(?:&'static )?[&A-Za-z][\w.<>\[\]]{0,24}(?: \| \w{1,9})? = |:=|=>|[:=]|(?u:：|＝))",
            r"(?:\*\* )?[ \t]*\\?",
            value!()
        )
    };
}
/// The next argument of a call, an element's text, or the `value` after a `name`.
macro_rules! paired {
    () => {
        concat!(r#"(?:["'], ?["']([^"'\r\n]+)["']\)|>([^<\s]+)</|["']?,?\s+["']?value["']?: *"#, value!(), ")")
    };
}
macro_rules! said {
    () => {
        concat!(r"(?:(?: (?:for|of|to|on) [^ \r\n]+(?: [^ \r\n]+){0,3}?)? (?:is|was)(?: now)?:? |[ \t]*(?u:[已经就都也还默认被]{0,3}(?:[修更]?改|重置|[设設][置定]?|更新|换)?[是为為成]了?)(?::|(?u:：))?[ \t]*| )", value!())
    };
}

const PASSWORD_CUES: &[&str] = &["pass", "pwd", "密码", "密碼", "口令", "授权码", "授權碼"];
const KEY_CUES: &[&str] = &["secret", "token", "key", "密钥", "密鑰", "秘钥", "令牌"];

pub static SECRETS: [(Kind, Rule); 34] = [
    (
        Kind::PrivateKey,
        rule(
            &["private key"],
            r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?:[^-]|-[^-])*-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|(?:(?:\s|\\n)*(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info):.*))*)",
            |_| true,
        ),
    ),
    (
        Kind::Token,
        rule(
            &[
                "akia",
                "asia",
                "ltai",
                "akid",
                "aiza",
                "ghp_",
                "gho_",
                "ghu_",
                "ghs_",
                "ghr_",
                "_pat_",
                "glpat-",
                "xox",
                "xapp-",
                "_live_",
                "_test_",
                "whsec_",
                "npm_",
                "hf_",
                "pypi-",
                "ya29.",
                "sg.",
                "eyj",
                "hooks.slack",
                "age-secret",
                "gsk_",
                "xai-",
                "shpat_",
                "_v1_",
                "dapi",
            ],
            concat!(
                r"\b(?:A[KS]IA[0-9A-Z]{16}\b|LTAI[0-9A-Za-z]{12,}|AKID[0-9A-Za-z]{28,}|AIza[\w-]{30,}",
                r"|gh[pousr]_[0-9A-Za-z]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|(?:xox[a-z]|xapp)-[\w-]{10,}",
                r"|(?:[sr]k_(?:live|test)|whsec)_[0-9A-Za-z]{16,}|(?:npm_|hf_|gsk_|xai-)[0-9A-Za-z]{30,}|pypi-[\w-]{50,}",
                r"|ya29\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
                r"|(?:shpat_|do[opr]_v1_|dapi)[0-9a-f]{32,}",
                r"|hooks\.slack\.com/services/[\w/]{20,}|AGE-SECRET-KEY-[0-9A-Z]{40,})",
            ),
            |_| true,
        ),
    ),
    (
        Kind::Token,
        rule(&["sk-"], r"\bsk-[\w-]{20,}", |found| {
            found.value.split('-').any(|part| part.len() >= 16)
                || is_random(found.value) && found.value.contains(char::is_uppercase)
        }),
    ),
    (
        Kind::Token,
        rule(&["bearer"], r"(?i)\bbearer +([\w.~+/=-]{8,})", |found| is_random(found.value) && !is_reference(found)),
    ),
    (
        Kind::Token,
        rule(
            &["authorization"],
            r#"(?i)authorization["']?: *["']?(?:basic|token|bearer) +([\w.~+/=-]{8,})"#,
            |found| !is_reference(found) && !is_among("authentication authorization credentials required", found.value),
        ),
    ),
    (
        Kind::Token,
        rule(
            &["/hook/", "webhook"],
            r"(?:/open-apis/bot/(?:v2/)?hook/|/cgi-bin/webhook/send\?key=|/api/webhooks/\d+/)([\w-]{20,})",
            |found| is_random(found.value),
        ),
    ),
    // A Telegram bot's.
    (
        Kind::Token,
        rule(DIGITS, r"\d{8,10}:[\w-]{30,}", |found| {
            found.value.contains(":AA") || is_drawn(found.value) && found.value.contains(char::is_uppercase)
        }),
    ),
    (
        Kind::Token,
        rule(&["://"], r"https?://([\w-]{16,})(?::|:x-oauth-basic)?@", |found| {
            is_drawn(found.value) || found.value.len() >= 20 && !found.value.contains('-') && is_random(found.value)
        }),
    ),
    (Kind::Password, rule(&["@tcp("], r"\w:([^\s:]+)@tcp\(", is_url_password)),
    (Kind::Password, rule(&["://"], r"://[^/:@\s]*:([^/\s]+)@", is_url_password)),
    (
        Kind::Password,
        rule(
            &["curl", "mysql"],
            r#"\bcurl\b.{0,200}? (?:-u|--user) *["']?[^\s:]+:([^\s"']+)|\bmysql\w* (?:.{0,100}? )??-p["']?([^\s"']+)"#,
            is_command_password,
        ),
    ),
    (
        Kind::Password,
        rule(
            &["sshpass", " login ", "redis-cli"],
            concat!(
                r"\b(?:sshpass +-p *|(?:docker|podman|registry|az|oc) login (?:.{0,100}? )??-p[ =]*",
                r"|redis-cli (?:.{0,100}? )??(?:-a|--pass) +)",
                value!()
            ),
            is_command_password,
        ),
    ),
    (
        Kind::Password,
        rule(&["identified"], r#"(?i)\bidentified (?:with \w+ )?by ["']([^"'\r\n]+)["']"#, |found| {
            // "Identified by 'name'" is also plain English.
            let is_statement = found.lead.starts_with('I') && found.lead.contains("BY") || found.near().contains('@');
            !is_reference(found) && (is_statement || is_random(found.value))
        }),
    ),
    (Kind::Password, rule(PASSWORD_CUES, concat!(password!(), assigned!()), is_assigned_password)),
    (
        Kind::Password,
        rule(PASSWORD_CUES, concat!(password!(), paired!()), |found| is_paired(found) && is_assigned_password(found)),
    ),
    (
        Kind::Password,
        rule(
            PASSWORD_CUES,
            concat!(
                r"(?i:pass(?:word|wd|phrase|code)|(?u:密码|密碼|口令))",
                r"(?: (?:for|of|on|to|in) [^:\r\n]{1,40}| \([^()\r\n]{1,30}\)|(?u:[（(][^（()）\r\n]{1,12}[）)]))",
                r"(?:: +| = |(?u:：) *)",
                value!()
            ),
            is_labelled_password,
        ),
    ),
    (
        Kind::Password,
        rule(
            &["密码", "密碼", "口令", "授权码"],
            r"(?u:密码|密碼|口令|授权码)(?u:[是为 ])?([0-9A-Za-z][!-~]{5,})",
            |found| {
                let is_pin = found.value.bytes().all(|byte| byte.is_ascii_digit());
                let is_secret = is_pin || is_random(found.value) && !found.value.contains("://");
                is_secret && found.value.len() >= 6 && !is_algorithm(found.value) && !is_reference(found)
            },
        ),
    ),
    (
        Kind::Password,
        rule(
            PASSWORD_CUES,
            concat!(r"(?i:pass(?:word|wd|phrase|code)|(?u:密码|密碼|口令|授权码))", said!()),
            is_said_password,
        ),
    ),
    (
        Kind::Password,
        rule(
            &["password", "pw", "requirepass"],
            concat!(
                r"(?i:password(?:(?: (?:for|of|on) \S+)? to|'s| ->?| (?u:→)) +|\| *password +\| +|\bpw *[:=] *|requirepass +)",
                value!()
            ),
            is_odd_password,
        ),
    ),
    (
        Kind::Password,
        rule(
            &["password"],
            r#"(?im)([!#-&(-_a-~]{6,64})["'`]? (?:is|as) (?:the|my|our) (?:\w+ ){0,2}password(?:[.,;]|\r?$| for )"#,
            is_odd_password,
        ),
    ),
    (
        Kind::Password,
        rule(
            &["login with", "log in with", "credentials"],
            r"(?i:log ?in with|credentials(?: are|:)) +[\w.@-]+ ?/ ?([!-~]+)",
            is_odd_password,
        ),
    ),
    (Kind::Password, rule(&["pin"], r"\bPIN(?: code|(?u:码))?(?: is |: *|(?u:：|是))(\d{4,8})\b", stands_alone)),
    (
        Kind::Token,
        rule(
            KEY_CUES,
            concat!(key!(), r"(?: (?:for|of) [^:\r\n]{1,40}| \([^()\r\n]{1,30}\))(?:: +| = )", value!()),
            |found| is_drawn(found.value) && is_assigned_key(found),
        ),
    ),
    (Kind::Token, rule(KEY_CUES, concat!(key!(), assigned!()), is_assigned_key)),
    (
        Kind::Token,
        rule(KEY_CUES, concat!("(?:", key!(), "|_KEY)", paired!()), |found| {
            is_paired(found)
                && if found.lead.starts_with("_KEY") { is_drawn_key(found) } else { is_assigned_key(found) }
        }),
    ),
    (
        Kind::Token,
        rule(
            &["key", "token", "secret", "passw"],
            concat!(
                r"(?i:key|token|secret|passw(?:or)?d)(?:[_-][A-Za-z0-9]{1,12}){0,2}(?:",
                assigned!(),
                "|",
                said!(),
                ")"
            ),
            is_drawn_key,
        ),
    ),
    (
        Kind::Token,
        rule(
            KEY_CUES,
            concat!(r"(?i:secret|token|(?:api|access|secret)[_ -]?key|(?u:密钥|密鑰|秘钥|令牌))", said!()),
            |found| {
                found.value.len() >= 16
                    && is_random(found.value)
                    && !found.value.split('-').any(is_inflected)
                    && !is_reference(found)
            },
        ),
    ),
    (
        Kind::CardNumber,
        rule(DIGITS, r"\b[2-6]\d{3}(?:\d{9,15}|[ -]\d{6}[ -]\d{4,5}|(?:[ -]\d{4}){3}(?:[ -]\d{3})?)\b", is_card),
    ),
    (
        Kind::IdNumber,
        rule(DIGITS, r"\b[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d{3}[\dXx]\b", stands_alone),
    ),
    (
        Kind::Password,
        rule(PASSWORD_CUES, r"(?im)(?:\bpass *[:=] *|password: *[|>]?-?\r?\n[ \t]+)([!-9;-~]{6,})\r?$", |found| {
            is_random(found.value) && !is_reference(found)
        }),
    ),
    (
        Kind::CardNumber,
        rule(
            &["card", "卡"],
            r"(?i:\bcard(?: number| no\.?)?(?: is)?|(?u:卡号|卡號|银行卡|信用卡))(?:[ :#]|(?u:：|是|为))*(\d(?:[ -]?\d){12,18})\b",
            stands_alone,
        ),
    ),
    (
        Kind::IdNumber,
        rule(
            &["passport", "ssn", "id card", "id number", "身份", "护照"],
            r"(?i:\b(?:passport|ssn|id card|id number)(?: number| no\.?)?(?: is)?|(?u:(?:身份证|护照)号?码?))(?:[ :#]|(?u:：|是|为))*([A-Z]{0,2}\d{6,17}[\dXx])\b",
            stands_alone,
        ),
    ),
    (Kind::IdNumber, rule(DIGITS, r"\b[0-8]\d\d-\d\d-\d{4}\b", stands_alone)),
    (Kind::Token, rule(ANY, r"[\w+/-]{32,}={0,2}", is_bare_token)),
];

pub static CONTACTS: [Rule; 2] = [
    rule(&["@"], r"[\w.%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}\b", |found| {
        let is_address =
            found.after.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_graphic()));
        !found.value.starts_with("git@")
            && !found.value.contains("@2x.")
            && !found.before.ends_with("//")
            && !is_address
    }),
    rule(
        DIGITS,
        r"\B\+\d{1,3}(?:[ -]?\(?\d{2,4}\)?){3,4}\b|\b1[3-9]\d[ -]?\d{4}[ -]?\d{4}\b|(?:\(\d{3}\) ?|\b\d{3}-)\d{3}-\d{4}\b",
        |found| stands_alone(found) && found.value.bytes().filter(u8::is_ascii_digit).count() >= 10,
    ),
];
