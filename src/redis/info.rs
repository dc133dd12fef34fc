//! The reply to `INFO`.

use std::collections::HashMap;

/// The fields of `INFO`. A server or an ACL may hide any of them.
#[derive(Default)]
pub struct Info(HashMap<String, String>);

impl Info {
    pub fn parse(text: &str) -> Self {
        let fields = text.lines().filter_map(|line| line.split_once(':'));
        let fields = fields.map(|(name, value)| (name.to_owned(), value.to_owned()));
        Self(fields.collect())
    }

    pub fn get(&self, field: &str) -> Option<&str> {
        self.0.get(field).map(String::as_str)
    }

    pub fn is_cluster(&self) -> bool {
        self.mode() == Some("cluster")
    }

    pub fn is_sentinel(&self) -> bool {
        self.mode() == Some("sentinel")
    }

    fn mode(&self) -> Option<&str> {
        // Valkey renamed the field.
        self.get("server_mode").or(self.get("redis_mode"))
    }

    /// The server's version, if it is older than 6.2, where `LPOP` takes no count.
    pub fn unsupported_version(&self) -> Option<&str> {
        // Kvrocks claims to be Redis 4, and has all that is needed.
        let version = self
            .get("redis_version")
            .filter(|_| self.get("kvrocks_version").is_none())?;
        let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
        let major_and_minor = (numbers.next()??, numbers.next()??);
        (major_and_minor < (6, 2)).then_some(version)
    }
}
