//! A Lua script, and the two commands that can run it.

use redis::{Cmd, ToRedisArgs};

pub struct Script {
    body: String,
    hash: String,
}

impl Script {
    /// Joins the parts, of which all but the last are shared helpers.
    pub fn new(parts: &[&str]) -> Self {
        let body = parts.concat();
        let hash = redis::Script::new(&body).get_hash().to_owned();
        Self { body, hash }
    }

    /// `EVALSHA`, which fails if the server has not cached the script.
    pub fn by_hash(&self, keys: &[&str], args: &impl ToRedisArgs) -> Cmd {
        command("EVALSHA", &self.hash, keys, args)
    }

    /// `EVAL`, which also caches the script.
    pub fn in_full(&self, keys: &[&str], args: &impl ToRedisArgs) -> Cmd {
        command("EVAL", &self.body, keys, args)
    }
}

fn command(name: &str, script: &str, keys: &[&str], args: &impl ToRedisArgs) -> Cmd {
    let mut command = redis::cmd(name);
    command.arg(script).arg(keys.len()).arg(keys).arg(args);
    command
}
