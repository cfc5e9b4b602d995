use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn found(text: &str) -> Vec<&str> {
    find("", text).into_iter().map(|(_, range)| &text[range]).collect()
}

#[test]
fn finds_exactly_the_secret() {
    // Put together here, so that scanners do not take this file for a leak.
    let random = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
    let tokens = ["ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_", "xoxb-", "AIza", "npm_", "hf_"];
    for token in
        tokens.map(|start| format!("{start}{random}")).into_iter().chain([format!("AKIA{}", "IOSFODNN7EXAMPLE")])
    {
        assert_eq!(found(&format!("用{token}登录, or ({token}).")), [&token, &token]);
    }
    let key = format!("-----BEGIN RSA {0}-----\nMIIEow\n{random}\n-----END RSA {0}-----", "PRIVATE KEY");
    assert_eq!(found(&format!("a\n{key}\nb")), [&key]);
    let cut = key.split("\n-----END").next().unwrap().replace("MIIEow\n", "");
    assert_eq!(found(&format!("{cut}\nand so on")), [&cut]);
    for (text, secret) in [
        ("password: hunter2", "hunter2"),
        ("Password = swordfish for staging", "swordfish"),
        ("DB_PASSWORD=p@ss,w0rd!", "p@ss,w0rd!"),
        ("password: $ecr3t", "$ecr3t"),
        ("**Password:** hunter2", "hunter2"),
        (r#"{"password": "two words"}"#, "two words"),
        ("the password is hunter2.", "hunter2"),
        ("the password for the staging box is Tr0ub4dor", "Tr0ub4dor"),
        ("my password is swordfish", "swordfish"),
        ("my password is correcthorse and more", "correcthorse"),
        ("PASSWORD=Secret.Pass", "Secret.Pass"),
        ("password: |\n  hunter2\nuser: me", "hunter2"),
        ("银行卡号：6222 0212 3456 7890", "6222 0212 3456 7890"),
        ("passport no. E12345678", "E12345678"),
        ("the password password=hunter2", "password=hunter2"),
        ("login --password hunter22 now", "hunter22"),
        ("数据库密码是Abc12345，别外传", "Abc12345"),
        ("密码：123456", "123456"),
        ("api_key: abcdef123456", "abcdef123456"),
        ("aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"),
        ("the API key is 9f8e7d6c5b4a39281706", "9f8e7d6c5b4a39281706"),
        ("postgres://app:s3cret@db:5432/app", "s3cret"),
        ("curl -u me:s3cret https://example.com", "s3cret"),
        ("mysql -u root -ps3cret app", "s3cret"),
        ("Authorization: Bearer abc.def.123", "abc.def.123"),
        ("card 4111 1111 1111 1111.", "4111 1111 1111 1111"),
        ("card 4111 1111 1111 1111 123", "4111 1111 1111 1111 123"),
        ("amex 3782-822463-10005", "3782-822463-10005"),
        ("卡号5555555555554444", "5555555555554444"),
        ("身份证11010519491231002X。", "11010519491231002X"),
        ("password: ${DB_PASSWORD:-hunter2}", "-hunter2}"),
        ("PIN: 482913", "482913"),
        ("password: pässw0rd99", "pässw0rd99"),
        ("secret = super_secret", "super_secret"),
        (r#"password = "my password 2024!""#, "my password 2024!"),
        (r#"password: "Correct Horse Password Staple""#, "Correct Horse Password Staple"),
        (r#"password="中文密码测试""#, "中文密码测试"),
        ("db_password=prod_password", "prod_password"),
        ("secret=jwt_signing_secret", "jwt_signing_secret"),
        ("Authorization: Bearer supersecretsharing", "supersecretsharing"),
        ("SSN 123-45-6789", "123-45-6789"),
    ] {
        assert_eq!(found(text), [secret], "{text}");
    }
}

#[test]
fn leaves_technical_text_alone() {
    for text in [
        "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8 and 1234567",
        "at 2027-01-04T12:00:46.123Z, 1798977646123, 1798977646123456789 and 20270104120046",
        "clone git@github.com:me/repo.git or ssh://git@host.example:22/a, then scp me@box.example:/tmp",
        "react@18.3.1, v10.200.3000, 192.168.100.200:8080, 0.4111111111111111",
        "550e8400-e29b-41d4-a716-446655440000",
        "token: $GITHUB_TOKEN, password=${DB_PASSWORD}, api_key: <your key>, secret: {{ vault }}",
        "token = os.environ['TOKEN']; password = config.password; apiKey: process.env.API_KEY",
        "password: string; max_token: 4096; PWD=/home/me/app; id-token: write",
        "The password is stored in the vault. Password: see the wiki. The token is short-lived.",
        "The password is bcrypt-hashed, and the password reset page uses token authentication.",
        "pip install sk-learn-contrib-extras-bundle; mysql -p app; Bearer authentication",
        "password: <REDACTED> and https://me:<REDACTED>@host",
        "pwd: prints the folder. Password: rotation is monthly. The token is ERC20-compatible.",
        "password:\n  valueFrom:\n    secretKeyRef: db; the password is different for each host",
        "密码是必填项，令牌为空时重试",
        "proxy_pass: http://127.0.0.1:8080\nrender_pass: wgpu::RenderPass\nfastcgi_pass: php:9000\npass: 12, fail: 0",
        "password: SecretStr\ncancellationToken: CancellationToken\nsecret: my-app-tls",
        "Unexpected token: identifier",
        "docker run mysql -p3306:3306",
        "mysql -u root app; mkdir -pv out",
        "PWD=/workspace",
        "The password is mandatory.",
        "密钥：ed25519，密码AES-256加密，密码8-16位",
        "http://localhost:3000?email=a@b",
        "PASSWORD_MIN_LENGTH=12 TOKEN_TYPE=bearer SORT_KEY=created_at key: userProfileSettingsV2",
        "cache_key: 9f8e7d6c5b4a392817069f8e7d6c5b4a, key: 550e8400-e29b-41d4-a716-446655440000",
        "fields = ('password', 'username'); password = args[1]; token = token_hex(16)",
        "password: str = Field(min_length=8)\nPassword for staging: ask the team",
        "password = input(\"Password: \"); print('Token: ' + token + '!')",
        "this.apiKey = apiKey; OpenAI(api_key=api_key); login(password=new_password); token = refreshToken",
        "const secret = vault.lookup; password = form.value\npassword = await hash(plain)",
        "PGPASSWORD=$pw psql\npassword: !secret db\nprivate_key = certs/server.key\nPassword: 1Password",
        "errors.password = \"Password is too short\"; { password: '请输入密码' }",
        "Design token: color.primary.500. Authorization: Basic authentication is off",
        "write the password to secrets2.yaml; argon2id is the password hash; credentials: config/prod2.json",
        "fn login(password: string): void; AddedToken::from(a); hash_password::<Sha256>(b)",
        "headers = {\"X-Api-Key\": api_key}; clientSecret: process.env.SECRET!, apiKey = config?.value",
        "${API_TOKEN:?missing} ${DB_PASSWORD:-$OTHER} API_KEY=nvapi-... API_KEY='sk-or-v1-your-key-here'",
        "DB_PASSWORD= # required",
        "Pass the password to argon2-cffi, then POST the password to oauth2-proxy",
        "log in with SSO/OAuth2\npw = getpw2(user)",
        "undefined: _ZN2at4_ops5zeros4callEN3c108ArrayRefINS2_6SymIntEEE",
        "docker login -p $TOKEN; redis-cli -h db ping; rows are identified by 'name'",
    ] {
        assert_eq!(found(text), [""; 0], "{text}");
        assert!(!has_contact(text), "{text}");
    }
}

#[test]
fn notices_contacts() {
    for text in ["mail ann@example.com: soon", "电话13812345678", "+1 415 555 0100", "(415) 555-0100"] {
        assert!(has_contact(text) && find("", text).is_empty(), "{text}");
    }
}

#[test]
fn finds_a_secret_however_it_is_written_down() {
    let check = |secret: &str, forms: &[&str]| {
        let missed: Vec<_> = forms.iter().filter(|form| found(&form.replace('…', secret)) != [secret]).collect();
        assert!(missed.is_empty(), "{secret}: {missed:?}");
    };
    let anywhere = [
        "DB_PASSWORD_PROD=…",
        "API_KEY_PROD=…",
        "DBPASS=…",
        "os.environ[\"API_KEY\"] = \"…\"",
        "config['password'] = '…'",
        "const apiKey: string = \"…\";",
        "password: str = \"…\"",
        "define('DB_PASSWORD', '…');",
        "<password>…</password>",
        "CREATE USER a IDENTIFIED BY '…';",
        "- name: DB_PASSWORD\n  value: …",
        "- name: API_TOKEN\n  value: \"…\"",
        "Password for staging: …",
        "Password (prod): …",
        "user: admin pass: …",
        "密码设置为…",
        "密码就是…",
        "密码是「…」",
        "密码：\n…",
        "授权码：…",
        "sshpass -p … ssh -p 22 box",
        "docker login -u me -p … example.com",
        "redis-cli -h db -a … ping",
        "mysql -e 'a; b' -p…",
        "mysql -V; mysql -p…",
        "password: …",
        "password=…",
    ];
    check("Xk29fjq77", &anywhere);
    check("letmein", &anywhere);
    check("Abc12345", &["数据库密码…，别外传", "DB_PASSWORD_EU=…", "## Staging password\n\n…\n"]);
    check(
        "Xk29fjq77",
        &[
            "I set the password to ….",
            "Use … as the password",
            "… is the admin password.",
            "| password | … |",
            "pw: …",
            "log in with admin / …",
            "root:…@tcp(db:3306)/app",
            "密码改成了…",
        ],
    );
    check("888888", &["账号 admin 密码 …"]);
    for bracketed in ["Summer(2024)", "Admin[123]"] {
        check(bracketed, &["password=…", "password: …", "(password: …)"]);
    }
    for key in ["q7R8a1Bc3DeFg7Hi9JkLm3No5PxyZ2wv", "9f8e7d6c5b4a392817069f8e7d6c5b4a"] {
        check(
            key,
            &[
                "OPENAI_KEY=…",
                "STRIPE_KEY=…",
                "client-key-data: …",
                "key 是 …",
                "API key (prod): …",
                "The token for staging: …",
                "https://…@host/a.git",
                "https://host/a?key=…",
            ],
        );
        check(&format!("gsk_{key}"), &["use …"]);
        check(&format!("123456789:AA{key}x"), &["https://api.telegram.org/bot…/getMe"]);
    }
    let hooks =
        ["https://open.feishu.cn/open-apis/bot/v2/hook/…", "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=…"];
    check("550e8400-e29b-41d4-a716-446655440000", &hooks);
}

#[test]
fn a_title_can_say_that_the_content_is_a_secret() {
    for title in ["Staging DB password", "生产数据库密码", "Password for the VPN"] {
        for secret in ["Xk29fjq77", "letmein", "888888"] {
            assert_eq!(find(title, secret), [(Kind::Password, 0..secret.len())], "{title}");
        }
        for plain in ["Ask the team.", "$DB_PASSWORD", "https://wiki.example/db1", "docs/db2.md", "<REDACTED>"] {
            assert_eq!(find(title, plain), [], "{plain}");
        }
    }
    assert_eq!(find("Fix password reset", "9fceb02d"), []);
}

#[test]
fn tells_a_token_without_a_name_from_what_is_public() {
    let token = "q7R8a1Bc3DeFg7Hi9JkLm3No5PxyZ2wv";
    for form in ["…", "Call staging with ….", "调用接口用「…」", "Cookie: session=…; a=b", "https://host/a?sv=1&sig=…"]
    {
        assert_eq!(found(&form.replace('…', token)), [token], "{form}");
    }
    assert_eq!(found(&format!("use lin_api_{token}")), [format!("lin_api_{token}")]);
    for form in [
        "The sheet's id is …",
        "folderId: …",
        "SPREADSHEET=…",
        "https://docs.example/d/…/edit?list=…",
        "integrity sha512-…==",
        "SHA256:…",
        "ssh-ed25519 AAAA… me",
        "公钥是…",
        "dist/….js",
        "-----BEGIN CERTIFICATE-----\n……\n……\n…\n-----END CERTIFICATE-----",
        "convertUtf8ToBase64UrlSafeStringAsync and 0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed",
        "TheBloke/Llama-2-7B-Chat-GGUF/Q4_K_M",
    ] {
        assert_eq!(found(&form.replace('…', token)), [""; 0], "{form}");
    }
}

/// PROPTEST_CASES asks for more cases.
#[test]
fn any_text_gives_whole_characters_in_order() {
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() };
    let pieces = "((password|token|api_key|pw|密码|是|is the|to|mysql -p|://|@|:|=|：|\"|'|“|\\(|\\)|\n|é|Xk29fjq77|[a-zA-Z0-9]{32}|\\PC) ?){0,12}";
    proptest!(config, |(text in pieces)| {
        let mut from = 0;
        for (_, range) in find("Password", &text) {
            prop_assert!(from <= range.start && text.get(range.clone()).is_some_and(|secret| !secret.is_empty()));
            from = range.end;
        }
    });
}
