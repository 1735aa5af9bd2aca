//! Puts a page together as one file. Whatever varies reaches it as JSON, which its script shows only as text.

use std::f64::consts::TAU;

use serde_json::{Value, json};

use crate::model::query::Query;

/// The distance between the vertices of a graph round their circle, in squares.
const VERTEX_GAP: f64 = 1.5;

/// The sources of one kind of page.
pub(super) struct PageSources {
    pub body: &'static str,
    pub style: &'static str,
    pub script: &'static str,
}

pub(super) fn assemble(sources: &PageSources, query: &Query, mut data: Value) -> String {
    data["query"] = query.to_string().into();
    data["board"] = board(query);
    // Without `<`, no name can end the element that holds the data.
    let data = data.to_string().replace('<', "\\u003c");
    let style = [include_str!("pages/page.css"), sources.style].join("\n");
    let script = [include_str!("pages/page.js"), sources.script].join("\n");
    include_str!("pages/page.html")
        .replace("{{style}}", &style)
        .replace("{{body}}", sources.body)
        .replace("{{script}}", &script)
        .replace("{{data}}", &data)
}

/// Where each square is drawn. The layers of a box lie one below another, and a graph is a circle.
fn board(query: &Query) -> Value {
    let board = query.board();
    let radius = (VERTEX_GAP * board.square_count() as f64 / TAU).max(VERTEX_GAP);
    let place = |square: u32| {
        if board.is_graph() {
            let angle = TAU * f64::from(square) / board.square_count() as f64;
            let rounded = |share: f64| (100.0 * radius * (1.0 + share)).round() / 100.0;
            return [rounded(angle.sin()), rounded(-angle.cos())];
        }
        let (row, column) = board.position(square);
        [column as f64, row as f64 + 0.5 * board.coordinates(square)[0] as f64]
    };
    let squares = board.squares().map(|square| {
        let [x, y] = place(square);
        let (row, column) = board.position(square);
        let clue = query.pins().find(|pin| pin.1 == square).map(|pin| pin.0);
        json!({
            "index": square,
            "name": board.algebraic(square),
            "x": x,
            "y": y,
            "isDark": (board.rows() + row + column) % 2 == 1 && !board.is_graph(),
            "clue": clue,
        })
    });
    let vertices = || board.squares().filter(|_| board.is_graph());
    let pairs = vertices().flat_map(|a| vertices().filter(move |&b| a < b).map(move |b| (a, b)));
    json!({
        "isGraph": board.is_graph(),
        "squares": Vec::from_iter(squares),
        "edges": Vec::from_iter(pairs.filter(|&(a, b)| query.is_move(a, b))),
    })
}
