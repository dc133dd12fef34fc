//! `pool import`.

use crate::support::*;
use serde_json::json;

const CODES: [&str; 3] = ["283146E5", "K81C28XP", "W81C28XQ"];

fn assert_imports_the_codes(flags: &str, file: impl AsRef<[u8]>) {
    let env = TestEnv::new();
    env.feed(&format!("import{flags}"), &file).exits(0);
    assert_eq!(
        env.archived(),
        CODES,
        "{}",
        String::from_utf8_lossy(file.as_ref())
    );
}

#[test]
fn text_files_as_people_save_them() {
    let table = "订单导出\r\n\r\n订单号;核销码;备注\r\n1;283146E5;\"两行\r\n备注\"\r\n;;\r\n2; k8lc-28xp ;好\r\n3;W81C28XQ;\r\n4;;未付款\r\n";
    let utf_16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    assert_imports_the_codes("", encoding_rs::GBK.encode(table).0);
    assert_imports_the_codes("", utf_16(&format!("\u{FEFF}{table}")));
    assert_imports_the_codes(" --column 核销码", table);
    assert_imports_the_codes("", utf_16("283146E5\nK81C28XP\nW81C28XQ"));
    for text in [
        "\u{FEFF}283146E5\rK81C28XP\r\rW81C28XQ\rK81C28XP",
        "id\tverify_code\n1\t283146E5\n2\tK81C28XP\n3\tNULL\nid\tverify_code\n4\tW81C28XQ\n",
        "sep=,\ncode,price\n=\"283146E5\",\"1,50\"\n'K81C28XP,2\n\"W81C28XQ\",3\n",
        "mysql> select * from orders;\n+----+----------+\n| id | code     |\n+----+----------+\n|  1 | 283146E5 |\n|  2 | K81C28XP |\n|  3 | W81C28XQ |\n+----+----------+\n3 rows in set (0.00 sec)\n",
    ] {
        assert_imports_the_codes("", text);
    }
}

fn workbook(fill: impl FnOnce(&mut rust_xlsxwriter::Worksheet)) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write(0, 0, "Notes").unwrap();
    book.add_worksheet().write(0, 0, CODES[0]).unwrap();
    fill(
        book.add_worksheet()
            .write(0, 0, "Orders")
            .unwrap()
            .write_row(2, 1, ["Id", "Code"])
            .unwrap(),
    );
    book.save_to_buffer().unwrap()
}

#[test]
fn workbooks_and_parquet() {
    assert_imports_the_codes(
        "",
        workbook(|sheet| {
            _ = sheet
                .write_column(3, 2, [CODES[1], CODES[2]])
                .unwrap()
                .write(5, 1, "unpaid")
                .unwrap()
        }),
    );
    let ids: arrow::array::ArrayRef =
        std::sync::Arc::new(arrow::array::Int64Array::from(vec![1, 2, 3]));
    let codes: arrow::array::ArrayRef =
        std::sync::Arc::new(arrow::array::LargeStringArray::from(CODES.to_vec()));
    let rows = arrow::array::RecordBatch::try_from_iter([("id", ids), ("voucher", codes)]).unwrap();
    assert_imports_the_codes("", parquet_of(&rows));
}

#[test]
fn a_bad_row_is_named_and_nothing_is_imported() {
    let env = TestEnv::new();
    let number = workbook(|sheet| {
        _ = sheet
            .write(3, 2, CODES[1])
            .unwrap()
            .write(4, 2, 283146E5)
            .unwrap()
    });
    for (file, cause) in [
        (
            &b"code\r\n\r\nK81C28XP\r\n\r\nK8OC28XP\r\n"[..],
            "line 5: \"K8OC28XP\" is not a code: position 3",
        ),
        (b"K8OC28XP\nK81C28XP", "line 1: "),
        (
            b"id,code\n1,K81C28XP\n2,2.83146E+10",
            "line 3: \"2.83146E+10\" looks like a code that a spreadsheet turned into a number",
        ),
        (
            &number,
            "line 5: \"28314600000\" looks like a code that a spreadsheet",
        ),
        (b"", "no verify codes"),
        (b"PK\x03\x04 cut short", "cannot read"),
        (b"PAR1 cut short", "cannot read"),
        (&[b'x'; 3 << 20], "over 1 MiB"),
    ] {
        env.feed("import", file).exits(2).says(cause);
    }
    env.run("import /dev/zero").exits(2).says("over 1 MiB");
    assert!(env.archived().is_empty());
    assert_eq!(
        env.feed("import --skip-bad --json", "K81C28XP\noops\n")
            .exits(0)
            .says("line 2")
            .json()["skipped_rows"],
        1
    );
    env.feed("import --column 2", "K81C28XP,W81C28XQ\n")
        .exits(0);
    assert_eq!(env.archived(), CODES[1..]);
}

#[test]
fn imported_codes_leave_every_jobs_list_and_are_never_drawn() {
    let env = TestEnv::new();
    env.digits("shop", "####", "size = 3000");
    env.write("second.toml", env.read("shop.toml"));
    env.ok("refill");
    env.ok("refill --job second.toml");
    let mut popped = env.pop(100);
    let even = |code: &String| code.ends_with(['0', '2', '4', '6', '8']);
    let file: Vec<String> = (0..10_000)
        .step_by(2)
        .map(|number| format!("{number:04}"))
        .collect();
    let clashes: Vec<&String> = popped.iter().filter(|code| even(code)).collect();
    let waiting = env.archived()[100..]
        .iter()
        .filter(|code| even(code))
        .count();

    let report = env.feed("import --json", file.join("\n")).exits(0).json();
    assert_eq!(
        [&report["codes"], &report["removed"], &report["also_issued"]],
        [&json!(5000), &json!(waiting), &json!(clashes)]
    );
    let files = files_under(&env.path("codes"));
    let again = env.feed("import --json", file.join("\n")).exits(0).json();
    assert_eq!(
        [&again["recorded"], &again["removed"], &again["also_issued"]],
        [&json!(0), &json!(0), &json!(clashes)]
    );
    assert_eq!(files_under(&env.path("codes")), files);

    env.run("refill --size 10000").exits(3);
    env.ok("check");
    popped.retain(|code| !even(code));
    popped.extend(
        [
            env.drain(),
            env.run("pop --count 1M --job second.toml").lines(),
            file,
        ]
        .concat(),
    );
    assert_distinct(&popped);
    assert_eq!(popped.len(), 10_000);
}

#[test]
fn a_code_that_is_claimed_then_imported_then_pushed_is_not_issued() {
    let env = TestEnv::new();
    let proxy = Proxy::to(env.redis.port);
    proxy.once("RPUSH", 0, Act::Hold);
    let mut refill = env.spawn(&format!("refill --redis {}?timeout=60", proxy.url()));
    wait_for("the push", || proxy.acted() > 0);
    let code = env.archived()[500].clone();
    env.feed("import", &code).exits(0);
    proxy.release();
    assert_eq!(refill.exit_code(), Some(0));
    assert!(env.length() == 1000 && !env.list().contains(&code));
    assert_eq!(env.state_of(&code), "imported");
}

#[test]
fn a_purge_under_pops_removes_only_what_was_imported() {
    let env = TestEnv::new();
    env.ok("refill --size 200k");
    let all = env.list();
    let file: Vec<String> = all.iter().step_by(10).cloned().collect();
    let client = env.client();
    let (mut popped, report) = std::thread::scope(|scope| {
        let import = scope.spawn(|| env.feed("import --json", file.join("\n")).exits(0).json());
        let pops =
            std::iter::from_fn(|| (!import.is_finished()).then(|| client.pop().ok()).flatten());
        (pops.collect::<Vec<_>>(), import.join().unwrap())
    });
    let clashes = report["also_issued"].as_array().unwrap().len();
    assert_eq!(report["removed"], file.len() - clashes);
    popped.extend(env.drain());
    assert_eq!(
        (repeats(&[popped.clone(), file].concat()), popped.len()),
        (clashes, 180_000 + clashes)
    );
}

#[test]
fn titles_addresses_and_ids_beside_the_codes_do_not_stop_an_import() {
    let env = TestEnv::new();
    for (flags, table) in [
        (
            "--job short",
            "zip_code,code\n20306,610011158\n22181,610011796\n",
        ),
        (
            "--job verify",
            "code,to,sum\nK81C28XP,\"1 High St\nGailstad, TN\",5\nW81C28XQ,\"Box 7\",5\n",
        ),
        ("--job verify", "Coupons\nPromo code\nK81C28XP\nW81C28XQ\n"),
        ("--job short", "id,_col1\n1,63013004\n2,63013988\n"),
        (
            "--job verify",
            "2026年12月VIP会员明细\nid,code\n1,K81C28XP\n28312459,\n2,W81C28XQ\n",
        ),
        (
            "--job verify",
            "CODE\n----\nK81C28XP\nW81C28XQ\n(2 rows)\nExported 2026-12-29 10:15 UTC\n",
        ),
        ("--column 0", "0\nK81C28XP\nW81C28XQ\n"),
        (
            "--job verify",
            "1;K81C28XP;\"1 High St\nNew Street 12\";3f1bc559;7\n2;W81C28XQ;\"2 High St\nNew Street 12\";3f1bc558;7\n",
        ),
        ("--column 1", "Orders for May\nK81C28XP\nW81C28XQ\n"),
        (
            "--job verify",
            "核销码导出\nCoupon Code\nK81C28XP\nW81C28XQ\n",
        ),
        (
            "--column 2",
            "to,token\n\"1 High St\nGailstad, TN\",K81C28XP\nhome,W81C28XQ\n",
        ),
        (
            "--job short",
            "id,code,note\n18301822,610011158\n18301823,610011796,paid\n",
        ),
    ] {
        let output = env.feed(&format!("import --dry-run --json {flags}"), table);
        assert_eq!(output.exits(0).json()["codes"], 2, "{table}");
    }
}

#[test]
fn the_report_on_other_ledgers_is_shown_when_one_is_refused() {
    let env = TestEnv::stocked();
    env.ok("refill --date tomorrow");
    let tomorrows = env.ok("pop --date tomorrow").out;
    std::fs::remove_file(env.batch(1)).unwrap();
    env.feed("import", tomorrows + &env.list()[0])
        .exits(4)
        .says("ends at batch 0")
        .says("was issued by pool too");
}
