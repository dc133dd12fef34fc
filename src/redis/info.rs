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
        // Valkey renamed the field.
        [self.get("redis_mode"), self.get("server_mode")].contains(&Some("cluster"))
    }

    /// The server's version, if it is older than 6.2, where `LPOP` takes no count.
    pub fn unsupported_version(&self) -> Option<&str> {
        let version = self.get("redis_version")?;
        let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
        let major_and_minor = (numbers.next()??, numbers.next()??);
        (major_and_minor < (6, 2)).then_some(version)
    }
}
