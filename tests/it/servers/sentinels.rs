//! Finding the master among sentinels and seeds that are wrong or behind.

use crate::support::*;

fn sentinel_of(master: &Server) -> Server {
    let config = format!("sentinel monitor main 127.0.0.1 {} 2", master.port);
    Server::of(&Server::program(), &config, &["--sentinel"])
}

#[test]
fn a_sentinel_that_names_a_replica_is_passed_over() {
    let (env, replica) = (TestEnv::stocked(), Server::start());
    let sentinels = [sentinel_of(&replica), sentinel_of(&env.redis)];
    replica.follow(&env.redis);
    let [behind, right] = sentinels.each_ref().map(|sentinel| sentinel.port);
    let url = format!("redis+sentinel://127.0.0.1:{behind},127.0.0.1:{right}/main");
    for command in ["refill", "pop", "pop --plain", "status"] {
        env.ok(&format!("{command} --redis {url}"));
    }
    assert_eq!(replica.calls_of("evalsha"), 0);
}

#[test]
fn a_sentinel_taken_for_a_server_gives_the_url_to_use_and_lettuces_works_too() {
    let env = TestEnv::stocked();
    let sentinel = sentinel_of(&env.redis);
    let address = format!("127.0.0.1:{}", sentinel.port);
    let refusal = env.run(&format!("pop --redis redis://{address}")).exits(2);
    refusal
        .says("is a sentinel")
        .says(&format!("redis+sentinel://{address}/main"));
    env.ok(&format!(
        "pop --redis redis-sentinel://{address}/0?sentinelMasterId=main"
    ));
}

#[test]
fn a_seed_that_has_lost_its_master_is_passed_over() {
    let (env, orphan) = (
        TestEnv::stocked(),
        Server::with("replica-serve-stale-data no"),
    );
    orphan.run(&format!("REPLICAOF 127.0.0.1 {}", free_port()));
    let url = format!("{},127.0.0.1:{}", orphan.url(), env.redis.port);
    for command in ["refill", "pop", "pop --plain"] {
        env.ok(&format!("{command} --redis {url}"));
    }
}

#[test]
fn a_bad_url_is_blamed_on_where_it_came_from() {
    let mut env = TestEnv::new();
    env.set("POOL_REDIS_URL", &format!("\"{}\"", env.redis.url()));
    env.run("status")
        .exits(2)
        .says("POOL_REDIS_URL: ")
        .says("quote");
}
