//! `pool export`.

use crate::support::*;
use calamine::Reader;

#[test]
fn every_kind_of_file_holds_the_same_codes_as_text_and_can_be_written_again() {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 700");
    env.ok("export --count 300 --label spring --out a.txt");
    let codes: Vec<String> = env.read("a.txt").lines().map(str::to_owned).collect();
    for ending in ["txt", "csv", "xlsx", "parquet"] {
        let [first, second] = ["b", "c"].map(|name| {
            env.ok(&format!("export --again spring --out {name}.{ending}"));
            std::fs::read(env.path(&format!("{name}.{ending}"))).unwrap()
        });
        assert!(first == second, "{ending}");
    }
    assert_eq!(
        (env.read("b.txt"), env.read("b.csv")),
        (env.read("a.txt"), format!("code\n{}", env.read("a.txt")))
    );
    assert_eq!(
        codes_in(std::fs::read(env.path("b.parquet")).unwrap().into(), "code"),
        codes
    );
    let sheet = calamine::open_workbook_auto(env.path("b.xlsx"))
        .unwrap()
        .worksheet_range_at(0)
        .unwrap()
        .unwrap();
    assert!(
        sheet
            .rows()
            .skip(1)
            .map(|row| row[0].clone())
            .eq(codes.iter().cloned().map(calamine::Data::String))
    );
    env.ok("export --again spring --out d.csv")
        .says("a spreadsheet would change 300");
    env.ok(&format!("inspect {}", codes[0]))
        .says("exported")
        .says("export spring");

    env.ok("refill");
    assert_distinct(&[codes, env.drain()].concat());
    env.run("export --count 1 --out none.txt")
        .exits(3)
        .says("run out");
}

#[test]
fn a_wrong_request_burns_nothing_and_overwrites_nothing() {
    let env = TestEnv::new();
    env.write("mine.txt", "precious");
    env.ok("export --count 1 --label first --out first.txt");
    for (flags, cause) in [
        ("--count 5 --out mine.txt", "never overwritten"),
        ("--count 5 --out no/such/folder.txt", "cannot write"),
        ("--count 5 --out codes.pdf", ".xlsx"),
        ("--count 2M --out big.xlsx", "1,048,575"),
        ("--count 5 --label first --out new.txt", "is taken"),
        ("--count 5 --label ../up --out new.txt", "label"),
        ("--again nonesuch --out new.txt", "labels are: first"),
    ] {
        env.run(&format!("export {flags}")).exits(2).says(cause);
    }
    assert_eq!(
        (
            env.read("mine.txt").as_str(),
            env.archived().len(),
            env.path("new.txt").exists()
        ),
        ("precious", 1, false)
    );
}

#[test]
fn with_no_redis_it_works_and_warns() {
    let env = TestEnv::stocked();
    TestEnv::output(
        env.command("export --count 5 --out a.txt")
            .env_remove("POOL_REDIS_URL"),
    )
    .exits(0)
    .says("can't be detected");
    env.ok("refill");
    assert!(
        env.redis
            .get::<String>(&format!("HGET pool:format:{{verify}} mark:{}", env.day(0)))
            .starts_with("2 ")
    );
    env.run(&format!(
        "export --count 5 --out b.txt --redis redis://127.0.0.1:{}",
        free_port()
    ))
    .exits(1);
    assert_eq!(env.archived().len(), 1005);
}
