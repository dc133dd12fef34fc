//! The chart in docs/performance.md.

use crate::Cost;

pub fn bars(title: &str, bars: &[(&str, Cost)]) -> String {
    let longest = bars.iter().map(|(_, cost)| cost[0]).fold(0.0, f64::max);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"{}\" font-family=\"sans-serif\" font-size=\"14\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
         <text x=\"16\" y=\"28\" font-weight=\"bold\">{title} (shorter is better)</text>\n",
        56 + 36 * bars.len()
    );
    for (row, (name, [seconds, _])) in bars.iter().enumerate() {
        let (top, width, colour) = (
            48 + 36 * row,
            370.0 * seconds / longest,
            if row == 0 { "#1f6feb" } else { "#9aa4b0" },
        );
        let (baseline, end) = (top + 17, 288.0 + width);
        svg += &format!(
            "<text x=\"270\" y=\"{baseline}\" text-anchor=\"end\">{name}</text>\n\
             <rect x=\"280\" y=\"{top}\" width=\"{width:.0}\" height=\"24\" fill=\"{colour}\"/>\n\
             <text x=\"{end:.0}\" y=\"{baseline}\">{seconds:.2} s</text>\n"
        );
    }
    svg + "</svg>\n"
}
