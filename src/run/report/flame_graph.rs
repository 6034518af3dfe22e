//! The tree of calls as an SVG picture. Each routine is a bar as wide as its cycles, and stands on its caller.

use std::fmt::Write;
use std::hash::BuildHasher;

use quick_xml::escape::escape;

use crate::run::source_map::SourceMap;
use crate::target::system::{CallTree, System};

const WIDTH: f64 = 1200.0;
const ROW_HEIGHT: usize = 18;
const CHARACTER_WIDTH: f64 = 7.3;
const NARROWEST_BAR: f64 = 0.5;
const MOST_ROWS: usize = 200;

struct Bar {
    node: usize,
    row: usize,
    /// The cycles to its left.
    start: u64,
}

pub fn flame_graph(tree: &CallTree, map: &SourceMap, system: &dyn System) -> Vec<u8> {
    let totals = tree.total_cycles();
    let scale = WIDTH / totals[0].max(1) as f64;
    let bars = bars(tree, &totals, scale);
    let height = ROW_HEIGHT * bars.iter().map(|bar| bar.row + 1).max().unwrap_or(1);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" font-family=\"monospace\" font-size=\"12\">\n"
    );
    for Bar { node, row, start } in bars {
        let name = map.name_of(system.address_of(tree.nodes[node].routine));
        let x = start as f64 * scale;
        let y = height - ROW_HEIGHT * (row + 1);
        let width = totals[node] as f64 * scale;
        // A routine has the same warm colour wherever it stands.
        let hue = foldhash::quality::FixedState::default().hash_one(&name) % 50;
        let title = format!("{name}: {} cycles, {} calls", totals[node], tree.nodes[node].calls);
        let label = String::from_iter(name.chars().take(((width - 6.0) / CHARACTER_WIDTH) as usize));
        _ = write!(svg, "<g><title>{}</title>", escape(title));
        _ = write!(svg, r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="{ROW_HEIGHT}" "#);
        _ = write!(svg, r#"fill="hsl({hue},85%,68%)" stroke="white"/>"#);
        _ = writeln!(svg, r#"<text x="{:.1}" y="{}">{}</text></g>"#, x + 3.0, y + 13, escape(label));
    }
    (svg + "</svg>\n").into_bytes()
}

/// Those that are wide enough to see.
fn bars(tree: &CallTree, totals: &[u64], scale: f64) -> Vec<Bar> {
    let callees = tree.callees();
    let mut bars = vec![Bar { node: 0, row: 0, start: 0 }];
    let mut index = 0;
    while let Some(&Bar { node, row, mut start }) = bars.get(index) {
        for &callee in callees[node].iter().filter(|_| row < MOST_ROWS) {
            if totals[callee] as f64 * scale >= NARROWEST_BAR {
                bars.push(Bar { node: callee, row: row + 1, start });
            }
            start += totals[callee];
        }
        index += 1;
    }
    bars
}
