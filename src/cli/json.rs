//! Reports as JSON.

use serde::Serialize;
use serde_json::Value;

/// Below this, a float holds every whole number exactly.
const MAX_EXACT: f64 = 9e15;

/// Some counts are floats, because a space can be vast. They are written as integers where they
/// are exact.
pub fn to_json(report: &impl Serialize) -> String {
    let mut value = serde_json::to_value(report).expect("reports are plain data");
    drop_zero_fractions(&mut value);
    value.to_string()
}

fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_zero_fractions),
        _ => {
            let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < MAX_EXACT;
            if let Some(whole) = value.as_f64().filter(is_whole) {
                *value = (whole as i64).into();
            }
        }
    }
}

/// A state's name as JSON has it, so that the text uses the same word.
pub fn name_of(state: impl Serialize) -> String {
    to_json(&state).replace('"', "")
}
