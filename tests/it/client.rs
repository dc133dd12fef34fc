//! The Rust client.

use crate::support::*;
use codepool::{AsyncClient, Client, ErrorKind, Job};
use serde_json::{Value, json};
use std::time::{Duration, SystemTime};

const LONG_ENOUGH: Duration = Duration::from_secs(60);

#[test]
fn it_passes_the_vectors_that_every_client_shares() {
    let vectors: Value = serde_json::from_str(include_str!("../vectors/clients.json")).unwrap();
    let text = |case: &Value, field: &str| case[field].as_str().unwrap().to_owned();
    for case in vectors["keys"].as_array().unwrap() {
        let job = Job::load(text(case, "job"))
            .unwrap()
            .with_timezone(&text(case, "zone"))
            .unwrap();
        let instant =
            SystemTime::try_from(text(case, "instant").parse::<jiff::Timestamp>().unwrap())
                .unwrap();
        assert_eq!(job.key_at(instant), case["key"]);
    }
    let verify = Job::load("verify").unwrap();
    for case in vectors["typed"].as_array().unwrap() {
        let mut found = parse(&verify, &text(case, "typed"));
        found.as_object_mut().unwrap().remove("period");
        assert_eq!(&found, case);
    }
    for format in vectors["formats"].as_array().unwrap() {
        let definition = match text(format, "pattern").is_empty() {
            true => format!("format = {}", format["name"]),
            false => ["name", "pattern", "alphabet", "case_sensitive"]
                .iter()
                .map(|key| format!("format.{key} = {}\n", format[key]))
                .collect(),
        };
        let job = Job::from_toml(&format!("name = 'job'\n{definition}")).unwrap();
        for case in format["typed"].as_array().unwrap() {
            assert_eq!(&parse(&job, &text(case, "typed")), case, "{definition}");
        }
    }
}

/// The result, as the vectors write it.
fn parse(job: &Job, typed: &str) -> Value {
    let mut result = match job.parse(typed) {
        Ok(code) => {
            let period = code.period().filter(|period| period.ymd().is_some());
            json!({ "typed": typed, "code": code.as_str(), "period": period })
        }
        Err(fault) => {
            let cause = format!("{:?}", fault.cause()).to_lowercase();
            json!({ "typed": typed, "fault": cause, "position": fault.position() })
        }
    };
    result
        .as_object_mut()
        .unwrap()
        .retain(|_, value| !value.is_null());
    result
}

#[test]
fn threads_share_a_client_and_each_error_says_what_to_do() {
    let mut env = TestEnv::stocked();
    let client = env.client();
    let popped: Vec<String> = std::thread::scope(|scope| {
        let threads = [(); 8]
            .map(|()| scope.spawn(|| std::iter::from_fn(|| client.pop().ok()).collect::<Vec<_>>()));
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    assert_distinct(&popped);
    let kind = |client: &Client| client.pop().unwrap_err().kind();
    assert_eq!((popped.len(), kind(&client)), (1000, ErrorKind::Empty));
    assert_eq!(
        kind(&client.clone().waiting(Duration::from_millis(100))),
        ErrorKind::Empty
    );
    assert_eq!(client.pop_many(0).unwrap_err().kind(), ErrorKind::Input);

    env.ok("refill");
    env.redis.run("SCRIPT FLUSH");
    assert_eq!(client.pop_many(10).unwrap().len(), 10);
    let forgotten = env.roll_back(1);
    assert_eq!(kind(&client), ErrorKind::Stale);
    assert_eq!(
        client.clone().plain().pop().unwrap(),
        forgotten[0],
        "this is what the guard is for"
    );

    env.redis.process.pause();
    let hasty = Client::new(
        env.load_job("shop"),
        &format!("{}?timeout=0.1", env.redis.url()),
    )
    .unwrap();
    assert_eq!(kind(&hasty), ErrorKind::Unreachable);
}

#[tokio::test(flavor = "current_thread")]
async fn async_tasks_wait_for_a_refill() {
    let env = TestEnv::new();
    let client = AsyncClient::new(env.client().waiting(LONG_ENOUGH));
    let pop = |client: AsyncClient| tokio::spawn(async move { client.pop_many(5).await.unwrap() });
    let tasks: Vec<_> = (0..200).map(|_| pop(client.clone())).collect();
    assert_eq!(
        AsyncClient::new(env.client())
            .pop()
            .await
            .unwrap_err()
            .kind(),
        ErrorKind::Empty
    );
    let _refill = env.spawn("refill");
    let mut popped = Vec::new();
    for task in tasks {
        popped.extend(task.await.unwrap());
    }
    assert_distinct(&popped);
    assert_eq!(popped.len(), 1000);
}

#[test]
fn it_moves_to_the_next_pool_at_midnight() {
    let (env, time) = (TestEnv::new(), TestClock::default());
    env.ok("refill --date today..tomorrow");
    let client = env.client().with_clock(time.clock());
    let day_of_next_code = || {
        let code = env.load_job("shop").parse(&client.pop().unwrap()).unwrap();
        code.period().unwrap().to_string()
    };
    assert_eq!(day_of_next_code(), env.day(0));
    time.advance(Duration::from_secs(24 * 3600));
    assert_eq!(day_of_next_code(), env.day(1));
}

#[test]
fn the_checkout_example_sells_and_redeems() {
    use std::io::{Read, Write};
    let (env, port) = (TestEnv::stocked(), free_port());
    let mut command = std::process::Command::new(example("checkout"));
    command
        .arg(format!("127.0.0.1:{port}"))
        .envs(env.variables.clone())
        .current_dir(&env.folder)
        .stdout(std::process::Stdio::null());
    let _service = Process(command.spawn().unwrap());
    wait_for("the service", || {
        std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    let post = |path: &str| {
        let (mut stream, mut reply) = (
            std::net::TcpStream::connect(("127.0.0.1", port)).unwrap(),
            String::new(),
        );
        write!(
            stream,
            "POST {path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n"
        )
        .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply.lines().last().unwrap().to_owned()
    };
    let sell = || post("/checkout").rsplit(' ').next().unwrap().to_owned();

    let (first, second) = (sell(), sell());
    assert_eq!(
        post(&format!("/redeem/1/{second}")),
        "that is not this order's code"
    );
    assert_eq!(
        post(&format!("/redeem/1/{}", first.to_lowercase())),
        "redeemed"
    );
    assert_eq!(post(&format!("/redeem/1/{first}")), "already redeemed");
}
