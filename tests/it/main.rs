//! The real binary and the library, on real servers. Tests marked `ignore` need more than Redis:
//! `scripts/test --all` installs that and runs them.

mod accounts;
mod ambiguous_dumps;
mod archive;
mod bad_rows;
mod check;
mod client;
mod crashes;
mod dumps;
mod encodings;
mod export;
mod faults;
mod formats;
mod headings;
mod import;
mod inputs;
mod large_ledgers;
mod layout;
mod long_lists;
mod manual;
mod many_jobs;
mod numbers_or_codes;
mod operator;
mod order_ids;
mod reconcile;
mod recover;
mod refill;
mod repeats;
mod reserve;
mod revoke;
mod s3;
mod servers;
mod status;
mod stores;
mod support;
mod watch;
