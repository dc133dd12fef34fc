//! Servers that roll back and keep their replication id.

use super::*;

/// The guarded pop as the first release printed it, and as services have copied it.
const RELEASED_SCRIPT: &str = include_str!("../../released/pop-v1.lua");

fn released_pop(server: &Server, env: &TestEnv) -> redis::RedisResult<Option<String>> {
    redis::cmd("EVAL")
        .arg((RELEASED_SCRIPT, 2, env.key(), env.state_key()))
        .query(&mut server.connect())
}

#[test]
fn a_cluster_replica_that_takes_over_with_the_old_id_is_stale() {
    let (mut cluster, mut env) = (Cluster::start(), TestEnv::new());
    env.set("POOL_REDIS_URL", &cluster.url());
    env.ok("refill");
    let shard = cluster.shard_of(&env.key());
    env.set("POOL_REDIS_URL", &cluster.shards[1 - shard][0].url());
    let [master, replica] = &mut cluster.shards[shard];
    let length = format!("LLEN {}", env.key());
    wait_for("the replica", || {
        master.info("master_repl_offset") == replica.info("master_repl_offset")
    });
    replica.run("SAVE");
    let forgotten = env.pop(2);
    assert!(released_pop(master, &env).unwrap().is_some());
    let id = master.info("master_replid");

    master.process.kill();
    std::fs::remove_file(master.folder.path().join("nodes.conf")).unwrap();
    // The new node must not offer the replica its empty data.
    master.start_again();
    master.run("ACL SETUSER default -psync -sync");
    let nodes = replica.folder.path().join("nodes.conf");
    wait_for("the replica to disown it", || {
        std::fs::read_to_string(&nodes).unwrap().contains("noaddr")
    });
    replica.crash();
    replica.run("CLUSTER FAILOVER TAKEOVER");
    wait_for("the takeover", || replica.try_run::<u64>(&length).is_ok());
    // Later versions of Redis change the id here, and then the released script notices too.
    let kept_its_id = replica.info("master_replid") == id;

    env.set("POOL_REDIS_URL", &replica.url());
    assert!(
        env.run("pop --count 3")
            .exits(3)
            .says("stale")
            .out
            .is_empty()
    );
    assert_eq!(
        released_pop(replica, &env).ok(),
        kept_its_id.then(|| Some(forgotten[0].clone()))
    );

    // A refill shuts the pool for the released script too, though it can't replace it.
    env.run("refill --archive unmounted");
    assert_eq!(
        released_pop(replica, &env).unwrap_err().code(),
        Some("STALE")
    );
}

#[test]
fn a_replication_id_of_zeros_is_no_id() {
    let mut env = TestEnv::on(Server::with_zero_replication_id());
    assert_eq!(env.redis.info("master_replid"), "0".repeat(40));
    env.ok("refill").says("a rollback can't be detected");
    env.ok("check").says("a rollback can't be detected");
    assert!(
        env.run("pop")
            .exits(4)
            .says("a rollback can't be detected")
            .out
            .is_empty()
    );

    // Copies of the released script go on working, and a refill catches the restart that they miss.
    env.redis.run("SAVE");
    let mut popped = vec![released_pop(&env.redis, &env).unwrap().unwrap()];
    env.redis.crash();
    assert_eq!(env.ok("refill --json").pool()["added"], 1000);
    popped.push(released_pop(&env.redis, &env).unwrap().unwrap());
    assert_distinct(&popped);
}

#[test]
fn both_scripts_guard_a_pool_whichever_release_opened_it() {
    for opened_by_first_release in [true, false] {
        let mut env = TestEnv::stocked();
        if opened_by_first_release {
            env.redis.run(&format!("HDEL {} identity", env.state_key()));
        }
        assert!(released_pop(&env.redis, &env).unwrap().is_some());
        env.roll_back(1);
        env.run("pop").exits(3).says("stale");
        assert_eq!(
            released_pop(&env.redis, &env).unwrap_err().code(),
            Some("STALE")
        );
    }
}

#[test]
fn the_guard_asks_an_ordinary_server_no_more_than_the_released_one_did() {
    let env = TestEnv::stocked();
    let client = env.client();
    client.pop().unwrap();
    env.redis.run("CONFIG RESETSTAT");
    client.pop().unwrap();
    let stats: String = env.redis.get("INFO commandstats");
    let mut calls: Vec<_> = stats
        .lines()
        .filter_map(|line| line.split_once(',')?.0.strip_prefix("cmdstat_"))
        .collect();
    calls.retain(|call| !call.starts_with("c"));
    calls.sort();
    assert_eq!(
        calls,
        [
            "evalsha:calls=1",
            "hget:calls=1",
            "info:calls=1",
            "lpop:calls=1"
        ]
    );
}
