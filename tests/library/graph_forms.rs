//! Random graphs in many forms. One that ktour knows must be read rightly. One that is only near such a form may
//! be refused, but never misread.

use std::collections::BTreeSet;

use ktour::{Board, BoardReader};

use crate::specimens::{Dice, rounds};

#[derive(Debug)]
struct Graph {
    names: Vec<String>,
    /// In a random order, and each either way round.
    edges: Vec<(usize, usize)>,
    /// One for each edge, in the range of the vertices.
    weights: Vec<usize>,
}

type Form = fn(&Graph) -> String;

const WORDS: [&str; 10] =
    ["oak", "elm", "Ash", "fir", "yew", "Birch", "lime", "Dog", "pine", "teak"];

impl Graph {
    /// Connected, never complete, and with too many edges for a vertex to pass for their number.
    fn random(dice: &mut Dice, name: fn(usize) -> String) -> Self {
        let vertices = 5 + dice.below(6);
        let mut pairs =
            BTreeSet::from_iter((1..vertices).map(|vertex| (dice.below(vertex), vertex)));
        let wanted = vertices + 2 + dice.below(vertices - 2);
        while pairs.len() < wanted {
            let high = 1 + dice.below(vertices - 1);
            pairs.insert((dice.below(high), high));
        }
        let mut pairs = Vec::from_iter(pairs);
        let mut edges = Vec::new();
        while !pairs.is_empty() {
            let (a, b) = pairs.swap_remove(dice.below(pairs.len()));
            edges.push(dice.pick(&[(a, b), (b, a)]));
        }
        let weights = edges.iter().map(|_| 1 + dice.below(vertices)).collect();
        Self { names: (0..vertices).map(name).collect(), edges, weights }
    }

    /// A line for each edge, with `A`, `B`, `W` and `I` for its ends, its weight and its place.
    fn rows(&self, pattern: &str) -> String {
        let row = |(index, &(a, b)): (usize, &(usize, usize))| {
            let cell = |letter: char| match letter {
                'A' => self.names[a].clone(),
                'B' => self.names[b].clone(),
                'W' => self.weights[index].to_string(),
                'I' => index.to_string(),
                _ => letter.to_string(),
            };
            pattern.chars().map(cell).collect::<String>() + "\n"
        };
        self.edges.iter().enumerate().map(row).collect()
    }

    fn neighbours(&self, vertex: usize) -> Vec<usize> {
        let is_joined = |&other: &usize| {
            self.edges.contains(&(vertex, other)) || self.edges.contains(&(other, vertex))
        };
        (0..self.names.len()).filter(is_joined).collect()
    }

    /// Some text for each vertex, from its name and those of its neighbours, or of the later ones only.
    fn lists(&self, only_later: bool, text: impl Fn(&str, Vec<&str>) -> String) -> String {
        let list = |vertex: usize| {
            let others =
                self.neighbours(vertex).into_iter().filter(|&other| !only_later || other > vertex);
            text(&self.names[vertex], others.map(|other| &*self.names[other]).collect())
        };
        (0..self.names.len()).map(list).collect()
    }

    fn matrix(&self, edge: &str, between: &str) -> String {
        self.lists(false, |name, others| {
            let cells =
                self.names.iter().map(|other| if others.contains(&&**other) { edge } else { "0" });
            format!("{name}{between}{}\n", Vec::from_iter(cells).join(between))
        })
    }

    fn size(&self) -> String {
        format!("{} {}", self.names.len(), self.edges.len())
    }

    fn is_read_as(&self, board: &Board) -> bool {
        let expected = Board::from_edges(
            self.names.clone(),
            self.edges.iter().map(|&(a, b)| (a as u32, b as u32)),
        );
        edges_by_name(board) == edges_by_name(&expected.unwrap())
            && board.square_count() == self.names.len()
    }
}

fn edges_by_name(board: &Board) -> BTreeSet<(String, String)> {
    let pairs = board.squares().flat_map(|a| board.squares().map(move |b| (a, b)));
    let edges =
        pairs.filter(|&(a, b)| ktour::Query::new(board.clone()).with_required(a, b).is_ok());
    edges.map(|(a, b)| (board.algebraic(a), board.algebraic(b))).collect()
}

const KNOWN: &[Form] = &[
    |g| g.rows("A B"),
    |g| g.rows("A\tB\r"),
    |g| g.rows("A;B;0,W"),
    |g| g.rows("A B W"),
    |g| g.rows("A B 0.W"),
    |g| g.rows("A B 0,W"),
    |g| g.rows("A B {'weight': W, 'kind': 'road'}"),
    |g| g.rows("A B road"),
    |g| g.rows("\"A\";\"B\";;"),
    |g| g.rows(";A;B"),
    |g| g.rows("('A', 'B'),"),
    |g| g.rows("A -- B"),
    |g| g.rows("A -> B\nB -> A"),
    |g| g.rows("A B # edge I"),
    |g| {
        format!(
            "# a graph\n#{}{}",
            g.rows("A B").lines().next().unwrap().to_owned() + "\n",
            g.rows("A B")
        )
    },
    |g| format!("Roads of the county\n\n{}", g.rows("A B")),
    |g| format!("{}\n{}", g.size(), g.rows("A B")),
    |g| format!("{}\n{}", g.size(), g.rows("A B W")),
    |g| format!("{}\n{}", g.names.len(), g.rows("A B")),
    |g| format!("{}\n{}", g.names.join("\n"), g.rows("A B")),
    |g| format!("source,target\n{}", g.rows("A,B")),
    |g| format!("Exported today\n\nID;Weight;To;From\n{}", g.rows("I;W,5;B;A")),
    |g| format!(",source,target,note\n{}", g.rows("I,A,B,x; y")),
    |g| format!("\t0\t1\n{}", g.rows("I\tA\tB")),
    |g| format!("| from | to |\n|---|---|\n{}", g.rows("| A | B |")),
    |g| format!("Source,Target,Type\n{}", g.rows("A,B,Directed\nB,A,Directed")),
    |g| format!("# Directed graph: roads\n{}", g.rows("A\tB\nB\tA")),
    |g| g.lists(false, |name, others| format!("{name}: {}\n", others.join(" "))),
    |g| g.lists(true, |name, others| format!("{name}: [{}]\n", others.join(", "))),
    |g| format!(",{}\n{}", g.names.join(","), g.matrix("1", ",")),
];

const NEAR: &[Form] = &[
    |g| g.rows("A,B"),
    |g| format!("0,1\n{}", g.rows("A,B")),
    |g| format!("0,1,2\n{}", g.rows("A,B,W")),
    |g| g.rows("I,A,B"),
    |g| format!("id,src,dst\n{}", g.rows("W,A,B")),
    |g| format!("year,left,right\n{}", g.rows("200W,A,B")),
    |g| format!("weight u v\n{}", g.rows("W A B")),
    |g| format!("Person Friend\n{}", g.rows("A B")),
    |g| format!("Friends\n{}", g.rows("A B")),
    |g| format!("{}END\n", g.rows("A B")),
    |g| format!("{}\nGenerated today\n", g.rows("A B")),
    |g| format!("{}-1 -1\n", g.rows("A B")),
    |g| format!("Vertices\n{}\nEdges\n{}", g.names.join("\n"), g.rows("A B")),
    |g| format!("{}\n{}\n{}", g.names.len(), g.edges.len(), g.rows("A B")),
    |g| format!("{}\n{}", g.edges.len(), g.rows("A B")),
    |g| format!("{} {}\n{}", g.names.len(), g.edges.len() + 2, g.rows("A B")),
    |g| g.rows("e A B"),
    |g| g.rows("A knows B"),
    |g| g.rows("A-B"),
    |g| g.rows("A-B W"),
    |g| g.rows("A|B"),
    |g| g.rows("A B").replace('\n', ", "),
    |g| g.rows("edge(A,B)."),
    |g| g.rows("A B;"),
    |g| g.rows("{A, B}"),
    |g| g.rows("- [A, B]"),
    |g| g.lists(false, |name, others| format!("{name} {}\n", others.join(" "))),
    |g| g.lists(true, |name, others| format!("{name} {}\n", others.join(" "))),
    |g| {
        g.lists(true, |name, others| {
            if others.is_empty() { String::new() } else { format!("{name};{}\n", others.join(";")) }
        })
    },
    |g| g.lists(false, |name, others| format!("{name}\t{}\n", others.join(","))),
    |g| g.lists(false, |name, others| format!("{name},\"{}\"\n", others.join(" "))),
    |g| g.lists(false, |name, others| format!("{name} -> {}\n", others.join(" "))),
    |g| g.lists(false, |name, others| format!("{name} {} {}\n", others.len(), others.join(" "))),
    |g| {
        g.lists(false, |name, others| {
            format!(
                "{name}: {}\n",
                others.iter().map(|other| format!("({other}, 2) ")).collect::<String>()
            )
        })
    },
    |g| {
        g.lists(true, |name, others| {
            format!(
                "# {name}\n{}",
                others.iter().map(|other| format!("{other} 2\n")).collect::<String>()
            )
        })
    },
    |g| format!("{}\n{}", g.size(), g.lists(false, |_, others| others.join(" ") + "\n")),
    |g| format!(" {}\n{}", g.names.join(" "), g.matrix("2.5", " ")),
];

const NAMINGS: [fn(usize) -> String; 4] =
    [|v| v.to_string(), |v| (v + 1).to_string(), |v| WORDS[v].to_owned(), |v| format!("v{v}")];

#[test]
fn a_graph_is_read_rightly_or_refused() {
    let mut dice = Dice::new(36);
    let forms = KNOWN.iter().map(|form| (form, true)).chain(NEAR.iter().map(|form| (form, false)));
    let first_failure = |(form, is_known): (&Form, bool)| {
        (0..rounds(60)).find_map(|round| {
            let graph = Graph::random(&mut dice, NAMINGS[round % NAMINGS.len()]);
            let text = form(&graph);
            match Board::read_graph(&text) {
                Ok((board, _)) if graph.is_read_as(&board) => None,
                Err(_) if !is_known => None,
                read => Some(format!("{text}\n{:?}", read.map(|read| read.1))),
            }
        })
    };
    let failures = Vec::from_iter(forms.filter_map(first_failure));
    assert!(failures.is_empty(), "{}", failures.join("\n=====\n"));
}

#[test]
fn a_graph_that_says_it_is_directed_is_refused_until_that_is_waived() {
    let forms: [Form; 5] = [
        |g| g.rows("A -> B"),
        |g| {
            format!(
                "# Directed graph (each unordered pair of nodes is saved once)\n{}",
                g.rows("A\tB")
            )
        },
        |g| format!("% asym unweighted\n{}", g.rows("A B")),
        |g| format!("Source,Target,Type\n{}", g.rows("A,B,Directed")),
        |g| format!("from;to;is_directed\n{}", g.rows("A;B;TRUE")),
    ];
    let mut dice = Dice::new(37);
    for (form, name) in forms.iter().flat_map(|form| NAMINGS.map(|name| (form, name))) {
        let graph = Graph::random(&mut dice, name);
        let text = form(&graph);
        assert!(
            Board::read_graph(&text).is_err_and(|error| error.to_string().contains("directed")),
            "{text}"
        );
        assert!(
            graph.is_read_as(&BoardReader::new().ignore_direction().read(&text).unwrap().0),
            "{text}"
        );
    }
}

#[test]
fn any_cycle_in_the_form_of_metis_is_refused() {
    let mut dice = Dice::new(38);
    for vertices in 4..12 {
        let mut order = Vec::from_iter(0..vertices);
        (0..vertices).for_each(|place| order.swap(place, dice.below(vertices)));
        let edges =
            (0..vertices).map(|place| (order[place], order[(place + 1) % vertices])).collect();
        let graph =
            Graph { names: (0..vertices).map(NAMINGS[1]).collect(), edges, weights: Vec::new() };
        let text = format!(
            "{}\n{}",
            graph.size(),
            graph.lists(false, |_, others| others.join(" ") + "\n")
        );
        assert!(
            Board::read_graph(&text).is_err_and(|error| error.to_string().contains("METIS")),
            "{text}"
        );
    }
}
