//! Scoring answers as language models give them.

use ktour::{Board, Category, Query, Run, Scorer, Solver};

use crate::specimens::Dice;

const SIDE: usize = 6;

fn query() -> Query {
    Query::new("6x6".parse().unwrap())
}

fn tour() -> Vec<u32> {
    Solver::new(&query()).solve(&Run::new()).unwrap()
}

fn place(square: u32) -> (usize, usize) {
    (square as usize / SIDE, square as usize % SIDE)
}

fn name(square: u32) -> String {
    let (row, column) = place(square);
    format!("{}{}", (b'a' + column as u8) as char, SIDE - row)
}

/// Every way in which these tests write a list of squares, whole or not.
fn lists(tour: &[u32]) -> Vec<String> {
    let each = |spell: &dyn Fn(usize, u32) -> String| {
        Vec::from_iter((1..).zip(tour).map(|(step, &square)| spell(step, square)))
    };
    let wrapped = |items: Vec<String>, between: &str, width: usize| {
        let lines = Vec::from_iter(items.chunks(width).map(|line| line.join(between)));
        lines.join(&format!("{}\n", between.trim_end()))
    };
    let names = each(&|_, at| name(at));
    let pairs = each(&|_, at| format!("{:?}", place(at)));
    let moves = (1..).zip(names.windows(2));
    vec![
        names.join(" "),
        names.join(", ").to_uppercase(),
        names.join("-"),
        format!("**{}**", names.join(" → ")),
        format!("`{}`", names.join(" -> ")),
        format!("$\\boxed{{{}}}$", names.join(" \\to ")),
        format!("{names:?}"),
        format!("{{\"tour\": {names:?}, \"length\": 36}}"),
        wrapped(names.clone(), " → ", 8),
        wrapped(names.clone(), ", ", SIDE),
        each(&|step, at| format!("{step}. N{}", name(at))).join(" "),
        each(&|step, at| format!("{step}. {}", name(at))).join("\n"),
        each(&|step, at| format!("{step}) **{}**", name(at))).join("\n"),
        each(&|step, at| format!("- Step {step}: {}", name(at))).join("\n"),
        each(&|step, at| format!("{step}. {} (it has 2 exits)", name(at))).join("\n"),
        each(&|step, at| format!("Move {step}: the knight goes to {}.", name(at))).join("\n"),
        each(&|_, at| format!("* {}", name(at))).join("\n"),
        Vec::from_iter(moves.map(|(step, ends)| format!("{step}. {} → {}", ends[0], ends[1])))
            .join("\n"),
        "| Step | Square |\n|---|---|\n".to_owned()
            + &each(&|step, at| format!("| {step} | {} |", name(at))).join("\n"),
        format!("[{}]", pairs.join(", ")),
        pairs.join(" -> "),
        format!("tour = [\n{}\n]", wrapped(pairs, ", ", SIDE)),
        each(&|step, at| format!("{step}. {:?}", place(at))).join("\n"),
        each(&|_, at| format!("[{},{}]", place(at).0, place(at).1)).join(","),
        each(&|_, at| format!("{{\"row\": {}, \"col\": {}}}", place(at).0, place(at).1))
            .join(",\n"),
        format!("{tour:?}"),
        wrapped(each(&|_, at| at.to_string()), ", ", 10),
    ]
}

fn grids(tour: &[u32]) -> Vec<String> {
    let step = |square| tour.iter().position(|&at| at == square).map_or(0, |place| place + 1);
    let steps = Vec::from_iter((0..36).map(step));
    let rows = Vec::from_iter(steps.chunks(SIDE));
    let lines = |between: &str, line: &dyn Fn(usize, String) -> String| {
        let cells = |row: &[usize]| Vec::from_iter(row.iter().map(|step| format!("{step:2}")));
        let lines = (0..SIDE).map(|row| line(SIDE - row, cells(rows[row]).join(between)));
        Vec::from_iter(lines).join("\n")
    };
    vec![
        lines(" ", &|_, cells| cells),
        lines(",", &|_, cells| cells),
        format!("{rows:?}"),
        format!("board = [\n{}\n]", lines(", ", &|_, cells| format!("    [{cells}],"))),
        lines(" | ", &|_, cells| format!("+----+----+\n| {cells} |")),
        lines(" ", &|rank, cells| format!("{rank} | {cells}")) + "\n     a  b  c  d  e  f",
        "|   | a | b | c | d | e | f |\n|---|---|---|---|---|---|---|\n".to_owned()
            + &lines(" | ", &|rank, cells| format!("| **{rank}** | {cells} |")),
        lines(" & ", &|_, cells| format!("{cells} \\\\")),
    ]
}

fn unmarked(mut answers: Vec<String>) -> Vec<String> {
    answers.retain(|answer| !answer.contains("boxed"));
    answers
}

/// An answer with what models say round it.
fn in_prose(answer: &str) -> [String; 5] {
    [
        answer.to_owned(),
        format!(
            "Here is a tour of the 6x6 board:\n\n```\n{answer}\n```\n\nAll 36 squares are visited."
        ),
        format!(
            "<think>From a1 I can reach b3 or c2. Let me try a1 b3 c5, which has 3 exits.</think>\n\
             ## Answer\n{answer}\n\nIt starts at a6, and f1 to e3 is its only tricky move."
        ),
        format!(
            "Final answer:\r\n{}\r\nCheck: (0, 0) to (1, 2) is legal.",
            answer.replace('\n', "\r\n")
        ),
        format!("1. Use Warnsdorff's rule.\n2. Begin in a corner.\n\nThe result:\n\n{answer}\n"),
    ]
}

fn verdict(answer: &str) -> (Option<(Category, usize)>, Vec<u32>) {
    let mut read = Vec::new();
    let fault = Scorer::new(&query()).score(answer, &mut read).err();
    (fault.map(|fault| (fault.category(), fault.step())), read)
}

/// Shows all the answers that get another verdict, and not just the first.
fn check(answers: impl IntoIterator<Item = String>, fault: Option<(Category, usize)>) {
    let answers = answers.into_iter().flat_map(|answer| in_prose(&answer));
    let wrong = answers.filter(|answer| verdict(answer).0 != fault);
    let wrong = Vec::from_iter(wrong.map(|answer| format!("{:?}\n{answer}", verdict(&answer).0)));
    assert!(wrong.is_empty(), "not {fault:?}:\n\n{}", wrong.join("\n\n=====\n"));
}

#[test]
fn a_tour_is_found_however_it_is_written() {
    let tour = tour();
    check([lists(&tour), grids(&tour)].concat(), None);
    for answer in [lists(&tour), grids(&tour)].concat() {
        assert_eq!(verdict(&answer).1, tour, "{answer}");
    }
}

#[test]
fn a_fault_is_the_same_however_it_is_written() {
    let tour = tour();
    let mut swapped = tour.clone();
    swapped.swap(20, 21);
    check([lists(&swapped), grids(&swapped)].concat(), Some((Category::IllegalMove, 21)));
    check([lists(&tour[..30]), grids(&tour[..30])].concat(), Some((Category::Short, 31)));
    let back = [&tour[..25], &tour[23..34]].concat();
    check(lists(&back), Some((Category::Revisit, 26)));
    let off = |list: String| list.replace(&name(tour[9]), "z9");
    let answers = lists(&tour).into_iter().map(off).filter(|list| list.contains("z9"));
    check(answers, Some((Category::OffBoard, 10)));
}

#[test]
fn where_nothing_is_marked_the_last_attempt_is_the_answer() {
    let (tour, mut dice) = (tour(), Dice::new(1));
    let mut swapped = tour.clone();
    swapped.swap(20, 21);
    let right = unmarked([lists(&tour), grids(&tour)].concat());
    let wrong = unmarked([lists(&swapped), grids(&swapped)].concat());
    let mut after = |first: &[String], second: &[String]| {
        let both = |(index, second): (usize, &String)| {
            [dice.pick(first), first[index].clone()]
                .map(|first| format!("{first}\n\nWait, that is wrong. Let me fix it:\n\n{second}"))
        };
        Vec::from_iter(second.iter().enumerate().flat_map(both))
    };
    for (answers, fault) in
        [(after(&wrong, &right), None), (after(&right, &wrong), Some((Category::IllegalMove, 21)))]
    {
        for answer in answers {
            assert_eq!(verdict(&answer).0, fault, "{answer}");
        }
    }
}

const MARKS: [&str; 8] = [
    "<answer>{}</answer>",
    "<ANSWER>\n{}\n</ANSWER>",
    "So it is $\\boxed{{}}$.",
    "Final answer: {}",
    "**Final Answer:**\n\n{}",
    "### Answer\n{}",
    "Therefore, the answer is {}",
    "My final tour: {}",
];

#[test]
fn what_is_marked_is_the_answer_whatever_stands_round_it() {
    let tour = tour();
    let mut swapped = tour.clone();
    swapped.swap(20, 21);
    let mut dice = Dice::new(3);
    let cases = [
        (&tour[..], &swapped[..], None),
        (&swapped, &tour, Some((Category::IllegalMove, 21))),
        (&tour[..4], &tour, Some((Category::Short, 5))),
    ];
    for (given, other, fault) in cases {
        for given in unmarked(lists(given)) {
            let other = dice.pick(&unmarked([lists(other), grids(other)].concat()));
            let given = dice.pick(&MARKS).replace("{}", &given);
            let earlier = dice.pick(&MARKS).replace("{}", &other);
            for answer in [
                format!(
                    "Let me try this.\n\n{other}\n\n{given}\n\nTo check it, compare with this one:\n\n{other}"
                ),
                format!("{earlier}\n\nNo, that was hasty.\n\n{given}"),
                format!("<think>{earlier}</think>{given}\n\n<think>{earlier}"),
            ] {
                assert_eq!(verdict(&answer).0, fault, "{answer}");
            }
        }
    }
}

#[test]
fn a_thought_is_never_the_answer_and_nor_is_a_tour_that_is_taken_back() {
    let tour = lists(&tour()).remove(0);
    for answer in [
        "<think>{}</think>",
        "<think>{}",
        "{}</think>I give up.",
        "<think>Final answer: {}</think>\nI could not find one.",
        "{}\n\nFinal answer: there is no tour.",
        "{}\n\n<answer></answer>",
        "Final answer: No tour starts at a1.\n\nThis one fails: {}",
        "{}\n\n\\boxed{\\text{impossible}}",
    ] {
        let answer = answer.replace("{}", &tour);
        assert_eq!(verdict(&answer).0, Some((Category::Unreadable, 1)), "{answer}");
    }
    for remark in ["That is my final answer.", "The answer is correct.", "So the answer is above."]
    {
        assert_eq!(verdict(&format!("{tour}\n\n{remark}")).0, None, "{remark}");
    }
}

#[test]
fn labelled_parts_that_go_on_from_each_other_are_one_run() {
    let names = Vec::from_iter(tour().into_iter().map(name));
    let part = |steps: std::ops::Range<usize>| names[steps].join(", ");
    for answer in [
        format!(
            "Opening: {}\nMiddle game: {}\nFinish: {}",
            part(0..20),
            part(20..30),
            part(30..36)
        ),
        format!("**First half:**\n{}\n\n**Second half:**\n{}", part(0..18), part(17..36)),
        format!("Final answer:\n- Part A: {}\n- Part B: {}", part(0..9), part(9..36)),
    ] {
        assert_eq!(verdict(&answer).0, None, "{answer}");
    }
    let unfinished = format!("Path: {}\nUnvisited: {}", part(0..30), part(30..36));
    assert_eq!(verdict(&unfinished).0, Some((Category::Short, 31)));
}

#[test]
fn on_a_graph_only_pairs_that_make_a_path_are_an_answer() {
    let query = Query::new(Board::read_graph("1 2\n2 3\n3 4\n4 5\n2 4\n1 3").unwrap().0);
    let category = |answer: &str| {
        Scorer::new(&query).score(answer, &mut Vec::new()).err().map(|fault| fault.category())
    };
    for edges in ["(1,2) (1,3) (2,3) (2,4)", "1-2, 1-3, 2-3, 2-4", "1 2\n1 3\n2 3\n2 4"] {
        assert_eq!(
            category(&format!("Take 1, 2, 3, 4, 5.\n\nThe graph has:\n{edges}")),
            None,
            "{edges}"
        );
        assert_eq!(category(edges), Some(Category::Unreadable), "{edges}");
    }
    assert_eq!(category("(1,2), (2,3), (4,3), (4,5)"), None);
    assert_eq!(category("0, 1, 2, 3, 4"), Some(Category::OffBoard));
}

#[test]
fn recorded_answers_get_their_verdicts() {
    for line in include_str!("../data/cases/answers.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let board = match serde_json::from_value::<Vec<(u32, u32)>>(case["edges"].clone()) {
            Ok(edges) => {
                Board::read_graph(&String::from_iter(
                    edges.iter().map(|(a, b)| format!("{a} {b}\n")),
                ))
                .unwrap()
                .0
            }
            Err(_) => case["board"].as_str().unwrap().parse().unwrap(),
        };
        let query = Query::new(board)
            .with_piece(case["options"]["piece"].as_str().unwrap_or("knight").parse().unwrap());
        let fault =
            Scorer::new(&query).score(case["answer"].as_str().unwrap(), &mut Vec::new()).err();
        let category = fault.as_ref().map_or(Category::Valid, |fault| fault.category());
        assert_eq!(case["category"], category.to_string(), "{line}: {fault:?}");
        assert_eq!(case["step"].as_u64(), fault.map(|fault| fault.step() as u64), "{line}");
    }
}

#[test]
fn without_half_a_tour_the_longest_run_is_the_answer() {
    let answer = "Try a6 b4 a2 c1 e2, no. Or a6 c5? I give up.";
    assert_eq!(verdict(answer), (Some((Category::Short, 6)), vec![0, 13, 24, 32, 28]));
    for answer in ["", "I cannot do that.", "There are 36 squares on a 6x6 board."] {
        assert_eq!(verdict(answer).0, Some((Category::Unreadable, 1)), "{answer}");
    }
}

#[test]
fn any_text_gets_a_verdict() {
    let mut dice = Dice::new(2);
    let tour = tour();
    let texts = [lists(&tour), grids(&tour)].concat();
    let noise =
        ["\n", "(", ")", "[", "]", "-", "99999999999999999999", "→", ".", "|", "z0", "é", "0"];
    let queries = ["6x6", "1x1", "2x2x2", "1x5"].map(|size| Query::new(size.parse().unwrap()));
    let mut scorers = queries.each_ref().map(Scorer::new);
    for _ in 0..5000 {
        let mut text = Vec::from_iter(dice.pick(&texts).chars().map(String::from));
        for _ in 0..1 + dice.below(30) {
            let place = dice.below(text.len());
            text[place] = dice.pick(&noise).to_owned();
        }
        for (scorer, query) in scorers.iter_mut().zip(&queries) {
            let mut read = Vec::new();
            if scorer.score(&text.concat(), &mut read).is_ok() {
                assert!(ktour::Checker::new(query).check(&read).is_ok(), "{}", text.concat());
            }
        }
    }
}
