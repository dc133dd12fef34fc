//! The rules of `docs/architecture.md` that the compiler does not check.

use crate::support::files_under;
use std::path::Path;

const LAYERS: [&str; 11] = [
    "error", "clock", "entropy", "text", "period", "format", "job", "redis", "client", "engine",
    "cli",
];

struct Source {
    /// Such as `["engine", "pools", "push"]`.
    module: Vec<String>,
    /// Without comments and tests.
    code: String,
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    for path in files_under(&root) {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(name) = name
            .strip_suffix(".rs")
            .filter(|name| !name.ends_with("/tests"))
        else {
            continue;
        };
        let text = std::fs::read_to_string(&path).unwrap();
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = before_tests
            .lines()
            .filter(|line| !line.trim().starts_with("//"));
        sources.push(Source {
            module: name
                .trim_end_matches("/mod")
                .split('/')
                .map(str::to_owned)
                .collect(),
            code: lines.collect::<Vec<_>>().join("\n"),
        });
    }
    assert!(sources.len() > 50);
    sources
}

impl Source {
    /// The paths that it imports from this crate, from the crate's root.
    fn imports(&self) -> Vec<Vec<String>> {
        let statements = self.code.split("use ").skip(1);
        let mut paths = Vec::new();
        for statement in statements.filter_map(|rest| Some(rest.split_once(';')?.0)) {
            let (prefix, names) = statement.split_once('{').unwrap_or(("", statement));
            for name in names.trim_end_matches('}').split(',') {
                paths.extend(self.resolve(&format!("{prefix}{}", name.trim())));
            }
        }
        paths
    }

    fn resolve(&self, path: &str) -> Option<Vec<String>> {
        let mut resolved = self.module.clone();
        for word in path.split("::") {
            match word {
                "crate" => resolved.clear(),
                "super" => drop(resolved.pop()),
                // Stand-ins for what engine/mod.rs exports again.
                "JobContext" => resolved.push("context".into()),
                "Console" => resolved.push("console".into()),
                _ => resolved.push(word.to_owned()),
            }
        }
        (path.starts_with("crate::") || path.starts_with("super::")).then_some(resolved)
    }
}

fn modules_in(source: &str) -> Vec<&str> {
    let declared = source.lines().map(|line| line.trim_start_matches("pub "));
    declared
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .collect()
}

/// Checks the modules directly under `parent`.
fn assert_imports_go_one_way(parent: &[&str], order: &[&str]) {
    let rank = |path: &[String]| {
        let is_under_parent = path.iter().take(parent.len()).eq(parent);
        let name = path.get(parent.len()).filter(|_| is_under_parent)?;
        order.iter().position(|known| known == name)
    };
    let mut checked = 0;
    for source in sources() {
        for import in source.imports() {
            if let (Some(own), Some(used)) = (rank(&source.module), rank(&import)) {
                assert!(used <= own, "{:?} uses {import:?}", source.module);
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "only {checked} imports were understood");
}

#[test]
fn a_layer_uses_only_those_before_it() {
    assert_imports_go_one_way(&[], &LAYERS);
}

#[test]
fn a_module_of_the_engine_uses_only_those_before_it() {
    let order = modules_in(include_str!("../../src/engine/mod.rs"));
    assert_imports_go_one_way(&["engine"], &order);
}

#[test]
fn a_step_of_reading_a_file_uses_only_those_before_it() {
    let order = modules_in(include_str!("../../src/engine/tabular/mod.rs"));
    assert_imports_go_one_way(&["engine", "tabular"], &order);
}

#[test]
fn jobs_the_archive_and_redis_know_nothing_of_each_other() {
    for (module, stranger) in [
        (&["redis"][..], "job"),
        (&["engine", "archive"], "redis"),
        (&["engine", "model"], "redis"),
    ] {
        for source in sources() {
            let is_in_module = source.module.iter().take(module.len()).eq(module);
            let knows = source.imports().iter().any(|import| import[0] == stranger);
            assert!(
                !(is_in_module && knows),
                "{:?} uses {stranger}",
                source.module
            );
        }
    }
}

#[test]
fn only_claim_writes_batches() {
    for call in [".publish(", ".clear_tail(", ".finish_clearing("] {
        let callers: Vec<String> = sources()
            .into_iter()
            .filter(|source| source.code.contains(call))
            .map(|source| source.module.join("::"))
            .collect();
        assert_eq!(callers, ["engine::claim"], "{call}");
    }
}

#[test]
fn only_the_command_line_names_flags() {
    for source in sources().iter().filter(|source| source.module[0] != "cli") {
        let starts_a_flag = |rest: &str| rest.starts_with(|c: char| c.is_ascii_lowercase());
        let names_a_flag = source.code.split("--").skip(1).any(starts_a_flag);
        assert!(!names_a_flag, "{:?}", source.module);
    }
}
