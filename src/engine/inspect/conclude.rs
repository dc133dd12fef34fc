//! From what was looked up about a code to what is said of it. Nothing here does I/O.

use super::About;
use crate::engine::model::CodeState;
use crate::period::Period;

pub enum Lookup {
    /// A batch has the code. `also_imported` is whether a later import had it too.
    InBatch {
        about: About,
        also_imported: bool,
    },
    NotInLedger {
        ledger_has_lost_codes: bool,
    },
    IssuedOnDemand,
    NotIssuedOnDemand {
        period_has_any: bool,
    },
}

/// `None` if the code is surely not ours. `period` is that of the code's ledger, if it has one.
pub fn conclude(lookup: Lookup, period: Option<Period>) -> Option<About> {
    let uncertain = |cause| Some(About::new(CodeState::Uncertain, period, Some(cause)));
    match lookup {
        Lookup::InBatch {
            mut about,
            also_imported,
        } => {
            // The import knows of a customer who has the code, and our own records know of none.
            if also_imported && matches!(about.state, CodeState::Burned | CodeState::Uncertain) {
                about.state = CodeState::Imported;
            }
            Some(about)
        }
        Lookup::NotInLedger {
            ledger_has_lost_codes: true,
        } => uncertain("the archive has lost codes of its ledger"),
        Lookup::IssuedOnDemand => Some(About::new(CodeState::Issued, period, None)),
        Lookup::NotIssuedOnDemand {
            period_has_any: false,
        } => uncertain("Redis has no record of its period"),
        Lookup::NotInLedger { .. } | Lookup::NotIssuedOnDemand { .. } => None,
    }
}

#[cfg(test)]
mod tests {
    use super::CodeState::*;
    use super::*;

    #[test]
    fn a_code_is_a_stranger_only_where_the_records_are_whole() {
        let in_batch = |state, also_imported| Lookup::InBatch {
            about: About::new(state, None, None),
            also_imported,
        };
        let cases = [
            (in_batch(Waiting, false), Some(Waiting)),
            (in_batch(Burned, false), Some(Burned)),
            (in_batch(Burned, true), Some(Imported)),
            (in_batch(Uncertain, true), Some(Imported)),
            (in_batch(Issued, true), Some(Issued)),
            (
                Lookup::NotInLedger {
                    ledger_has_lost_codes: false,
                },
                None,
            ),
            (
                Lookup::NotInLedger {
                    ledger_has_lost_codes: true,
                },
                Some(Uncertain),
            ),
            (Lookup::IssuedOnDemand, Some(Issued)),
            (
                Lookup::NotIssuedOnDemand {
                    period_has_any: true,
                },
                None,
            ),
            (
                Lookup::NotIssuedOnDemand {
                    period_has_any: false,
                },
                Some(Uncertain),
            ),
        ];
        for (row, (lookup, state)) in cases.into_iter().enumerate() {
            assert_eq!(
                conclude(lookup, None).map(|about| about.state),
                state,
                "row {row}"
            );
        }
    }
}
