//! The styles of pictures, animations, boards alone and sheets of puzzles.

use crate::shell::Shell;

#[test]
fn a_style_shows_numbers_lines_or_both() {
    let shell = Shell::new();
    for size in [5, 40] {
        for (style, has_numbers, has_lines) in
            [("numbers", true, false), ("lines", false, true), ("both", true, true)]
        {
            let svg = shell.ok(&format!("ktour solve {size} --style {style} --format svg"));
            assert_eq!(svg.matches("<text").count(), if has_numbers { size * size } else { 0 });
            assert_eq!(svg.contains("<polyline"), has_lines);
        }
    }
    let svg = shell.ok("ktour solve 5 | ktour draw 5 - --style lines --coordinates");
    assert!(svg.matches("<text").count() == 10 && svg.contains(">e</text>"));
    shell.fails("ktour solve 5 --animate", 2, "for a picture");
    shell.fails("ktour draw 5 --animate", 2, "need a file of tours");
}

#[test]
fn an_animation_has_a_frame_for_each_move_and_hides_nothing_without_motion() {
    let svg = Shell::new().ok("ktour solve 5 --animate --format svg");
    let (style, drawing) = svg.split_once("</style>").unwrap();
    assert!(style.contains("<style>@media (prefers-reduced-motion: no-preference) {"));
    assert_eq!((style.matches("@keyframes").count(), drawing.matches("<text").count()), (24, 25));
    assert!(!drawing.contains("opacity") && !svg.contains("<script"));
}

#[test]
fn a_board_alone_shows_its_clues_and_walls() {
    let shell = Shell::new();
    shell.write("b.txt", "0 0 0\n0 . 0\n0 0 7\n");
    let svg = shell.ok("ktour draw b.txt --piece wazir --opening a3,b3 --forbid a1-a2");
    assert!(
        [">1</text>", ">2</text>", ">7</text>", "class=\"wall\""]
            .iter()
            .all(|part| svg.contains(part))
    );
}

#[test]
fn a_sheet_is_black_and_white_and_fits_a4_and_letter() {
    let shell = Shell::new();
    for (arguments, numbers) in
        [("6 -n 6", 6 * 36), ("5x9 --piece king -n 1 --coordinates", 45), ("5 -n 20", 500)]
    {
        let svg = shell.ok(&format!("ktour puzzle {arguments} --solutions --format svg"));
        let length = |name: &str| {
            svg.split_once(name).unwrap().1.split_once("mm").unwrap().0.parse::<f64>().unwrap()
        };
        assert!(length(" width=\"") <= 190.0 && length(" height=\"") <= 259.0, "{arguments}");
        assert!(
            svg.split('#')
                .skip(1)
                .all(|colour| colour.starts_with("000\"") || colour.starts_with("fff\""))
        );
        assert!(svg.split_once("Answer 1<").unwrap().1.matches("<text").count() >= numbers);
    }
    assert!(!shell.ok("ktour puzzle 5 --format svg").contains("Answer"));
    shell.fails("ktour puzzle 5 -n 100 --format svg", 0, "longer than a page");
}
