//! What really happened to each code, and what `pool` may say of it.

use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Popped,
    Exported,
    /// Another generator issued it, and an import has recorded that.
    Elsewhere,
}

#[derive(Default)]
pub struct Truth {
    /// The codes that customers hold, and how each first got to one.
    pub received: BTreeMap<String, Source>,
    /// The codes that some import was given, whether or not it succeeded.
    offered_to_import: BTreeSet<String>,
    /// Once a lost code may be drawn again, an older archive can't know what became of it.
    pub accepted_risk: bool,
}

impl Truth {
    pub fn receive(&mut self, codes: Vec<String>, source: Source) {
        for code in codes {
            let earlier = self.received.insert(code.clone(), source);
            assert_eq!(
                earlier, None,
                "{code} was received twice, now as {source:?}"
            );
        }
    }

    /// `report` is absent if the import failed.
    pub fn import(&mut self, codes: &[String], report: Option<Value>) {
        for code in codes {
            let is_first_import = self.offered_to_import.insert(code.clone());
            let Some(report) = &report else { continue };
            let is_in = |list: &str| {
                report[list]
                    .as_array()
                    .unwrap()
                    .contains(&code.as_str().into())
            };
            match self.received.get(code) {
                None => {
                    assert!(
                        !is_in("also_issued"),
                        "{code} was not issued, but the import says so"
                    );
                    self.received.insert(code.clone(), Source::Elsewhere);
                }
                Some(Source::Popped | Source::Exported) if is_first_import => assert!(
                    is_in("also_issued") || is_in("maybe_also_issued"),
                    "{code} was issued by pool too, and the import does not warn of it"
                ),
                Some(_) => {}
            }
        }
    }

    pub fn check(&self, code: &str, state: &str) {
        let source = self.received.get(code);
        let is_true = match state {
            "uncertain" => true,
            "issued" => source == Some(&Source::Popped),
            // An export that a failure cut short has claimed its codes all the same.
            "exported" => source != Some(&Source::Popped),
            "imported" => self.offered_to_import.contains(code),
            "burned" => source.is_none() || self.accepted_risk,
            "waiting" | "unknown" => source.is_none(),
            _ => false,
        };
        assert!(
            is_true,
            "inspect calls {code} {state}, but it was received as {source:?}"
        );
    }
}
