//! Servers and proxies that allow less than Redis does.

use crate::support::*;

/// Everything that the pipeline does for a pooled job, with the job's level of protection.
fn pipeline_works(env: &mut TestEnv, url: &str, protection: &str) {
    env.set("POOL_REDIS_URL", url);
    env.job("shop", "size = 6000");
    env.ok("refill --date today..tomorrow");
    let pop = |count| {
        env.run(&format!("pop --accept-watched --count {count}"))
            .lines()
    };
    let mut issued = pop(10);
    assert_eq!(issued, env.archived()[..10]);
    assert_eq!(
        env.run("pop").code,
        if protection == "guarded" { 0 } else { 4 }
    );
    issued.push(env.archived()[500].clone());
    assert_eq!(
        env.feed("import --json", &issued[10]).exits(0).json()["removed"],
        1
    );
    assert_eq!(
        [env.state_of(&issued[0]), env.state_of(&issued[10])],
        ["issued", "imported"]
    );
    env.ok("export --count 5 --out out.txt");
    for command in ["status", "check"] {
        assert_eq!(
            env.ok(&format!("{command} --json")).json()["protection"],
            protection
        );
    }
    assert_eq!(env.ok("refill --replace --json").pool()["added"], 6000);

    let watcher = env.spawn("refill --watch");
    wait_for("the watcher", || {
        env.run("status --json").json()["watcher_alive"] == true
    });
    wait_for("two refills by the watcher", || {
        issued.extend(pop(6000));
        issued.len() > 13_000
    });
    drop(watcher);
    assert!(!env.read("log").contains("error"), "{}", env.read("log"));
    std::fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("recover --yes --accept-risk");
    assert_distinct(&issued);
}

/// Changes what is sent, so that Redis refuses it as the server imitated would.
fn spoiling(env: &TestEnv, rule: fn(&str) -> Option<(&'static str, &'static str)>) -> Proxy {
    let proxy = Proxy::to(env.redis.port);
    proxy.set(move |piece| {
        rule(piece).map_or(Act::Pass, |(old, new)| Act::Replace(old.into(), new.into()))
    });
    proxy
}

#[test]
fn an_imitation_that_aborts_a_transaction_with_a_script_and_takes_no_unpack() {
    let mut env = TestEnv::new();
    let proxy = spoiling(&env, |piece| {
        let is_transaction = piece.to_lowercase().contains("\r\nmulti\r\n");
        (is_transaction || piece.contains("unpack")).then_some(("EVAL", "NOPE"))
    });
    pipeline_works(&mut env, &proxy.url(), "guarded");
}

#[test]
fn an_imitation_whose_scripts_may_not_ask_for_the_time() {
    let mut env = TestEnv::new();
    let proxy = spoiling(&env, |_| Some(("pcall('TIME')", "pcall('SAVE')")));
    pipeline_works(&mut env, &proxy.url(), "guarded");
    let mut env = TestEnv::on(Server::with("rename-command TIME \"\""));
    let url = env.redis.url();
    pipeline_works(&mut env, &url, "guarded");
}

#[test]
fn an_imitation_whose_scripts_may_not_ask_for_info() {
    let mut env = TestEnv::new();
    let proxy = spoiling(&env, |_| Some(("pcall('INFO'", "pcall('SAVE'")));
    pipeline_works(&mut env, &proxy.url(), "none");
}

#[test]
fn no_push_lands_unchecked_when_a_server_stops_running_transactions() {
    let env = TestEnv::new();
    let proxy = Proxy::to(env.redis.port);
    // This comes after the first trial, and before the push.
    proxy.once("trail:", 0, Act::Hold);
    let mut refill = env.spawn(&format!("refill --redis {}?timeout=60", proxy.url()));
    wait_for("the claim", || proxy.acted() > 0);
    env.redis.run("ACL SETUSER default -multi");
    let claimed = env.archived();
    env.redis.run(&format!("HDEL {} turn", env.state_key()));
    proxy.release();
    assert_eq!(refill.exit_code(), Some(0), "{}", env.read("log"));
    assert_distinct(&[claimed, env.list()].concat());
    assert_eq!(
        env.redis.calls_of("ltrim"),
        0,
        "the codes were in the list for a moment"
    );
    assert_eq!(env.redis.get::<Vec<String>>("KEYS pool:scratch*"), [""; 0]);
}

#[test]
fn a_script_whose_reply_is_lost_is_not_sent_again() {
    FLAVOUR.set(Flavour::NoTransactions);
    let env = TestEnv::stocked();
    env.drain();
    let (proxy, (sender, pushes)) = (Proxy::to(env.redis.port), std::sync::mpsc::channel());
    proxy.set(move |piece| match piece.contains("\r\n$8000\r\n") {
        true => sender.send(()).map_or(Act::Pass, |()| Act::LoseReply),
        false => Act::Pass,
    });
    env.run(&format!("refill --redis {}", proxy.url()))
        .exits(1)
        .says("uncertain 1,000");
    assert_eq!((pushes.try_iter().count(), env.length()), (1, 1000));
}

#[test]
fn a_server_that_cannot_work_is_refused_with_the_reason_and_nothing_is_burned() {
    for (commands, reason) in [
        (&["EVAL", "EVALSHA"][..], "must allow EVAL"),
        (&["RPUSH"], "command"),
    ] {
        let renamed: Vec<_> = commands
            .iter()
            .map(|name| format!("rename-command {name} \"\""))
            .collect();
        let env = TestEnv::on(Server::with(&renamed.join("\n")));
        env.run("refill")
            .exits(4)
            .says("can't run pool")
            .says(reason);
        assert!(env.archived().is_empty());
    }
}

#[test]
fn imitations_of_servers_whose_id_does_not_change_are_not_called_guarded() {
    for name in ["dragonfly_version:%s", "garnet_version:%s___"] {
        let env = TestEnv::on(Server::patched(
            "redis_git_sha1:%s\r\nredis_git_dirty:",
            &format!("{name}\r\nredis_dirty_:"),
            "save \"\"",
        ));
        env.ok("refill").says("a rollback can't be detected");
        assert_eq!(env.ok("check --json").json()["protection"], "none");
        // Services that worked there go on.
        env.pop(1);
    }
}

#[test]
#[ignore = "needs Twemproxy"]
fn twemproxy() {
    let (mut env, second) = (TestEnv::new(), Server::start());
    let careless = Program::twemproxy(&[&env.redis, &second], "timeout: 30000");
    env.run(&format!("refill --redis {}", careless.url()))
        .exits(4)
        .says("hash_tag");
    assert!(env.archived().is_empty());

    let proxy = Program::twemproxy(&[&env.redis, &second], "hash_tag: \"{}\"");
    pipeline_works(&mut env, &proxy.url(), "guarded");
}

#[test]
#[ignore = "needs Envoy"]
fn envoy() {
    let mut env = TestEnv::new();
    let proxy = Program::envoy(&env.redis);
    wait_for("Envoy to serve", || {
        Server::connect_to(proxy.port)
            .is_ok_and(|mut to| redis::cmd("LLEN").arg("x").exec(&mut to).is_ok())
    });
    pipeline_works(&mut env, &proxy.url(), "guarded");
}

#[test]
#[ignore = "needs Kvrocks"]
fn kvrocks() {
    let server = Program::kvrocks();
    pipeline_works(&mut TestEnv::new(), &server.url(), "none");
}
