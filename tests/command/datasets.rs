//! `ktour dataset` and `ktour score`, and tours as JSON Lines.

use crate::shell::Shell;

const STORED: &str = "ktour dataset 6 5x8 -n 20 --task complete --impossible 20% --seed 1";

#[test]
fn a_seed_gives_the_same_files_at_any_threads_and_so_does_the_command_in_the_card() {
    let shell = Shell::new();
    shell.write("my $(board).txt", "# . . .\n. . . .\n. . 3 .\n. . . .\n");
    let job = "ktour dataset 4x5 my*.txt --empty . --piece king -n 300 --task complete --given 5..9 --impossible 10% --seed 4";
    shell.ok(&format!("{job} -j 1 -o one; {job} -j 3 -o three; diff -r one three"));
    shell.ok("sed -n '/^```sh/,/^```$/p' one/README.md | grep -v '```' | bash; diff -r one data");
    assert_eq!(
        shell.ok("ls -A one"),
        "README.md\ntest.parquet\ntrain.parquet\nvalidation.parquet\n"
    );
}

#[test]
fn the_stored_dataset_is_scored_and_its_seed_keeps_its_rows() {
    let shell = Shell::with_files("tests/data/dataset-1");
    shell.ok(&format!("{STORED} --format jsonl -o new; cmp new/train.jsonl train.jsonl"));
    let summary = shell.ok("ktour score train.parquet train.jsonl");
    assert!(summary.ends_with("16     16  100.0%\n"), "{summary}");
}

#[test]
fn a_folder_appears_only_complete_and_replaces_only_a_dataset() {
    let shell = Shell::new();
    shell.fails("ktour dataset 6 -n 5000000 --seed 1 -o data --time-limit 1s", 3, "time limit");
    shell.fails("ktour dataset 5 -n 5000 --seed 1 -o data", 3, "at most 1728");
    assert!(shell.files().is_empty());
    shell.ok("ktour dataset 5 -n 50 -o data; cp -r data old");
    shell.fails("ktour dataset 5 -n 5000 -o data", 3, "");
    shell.ok("diff -r data old; ktour dataset 5 -n 50 --split 90/0/10 --format jsonl -o data/");
    assert_eq!(shell.ok("ls -A data"), "README.md\ntest.jsonl\ntrain.jsonl\n");
    shell.fails("touch data/notes.txt; ktour dataset 5 -n 50 -o data", 2, "notes.txt");
    shell.fails("echo mine > old/README.md; ktour dataset 5 -n 50 -o old", 2, "README.md");
    shell.fails("ktour dataset 5 -n 50 -o data/notes.txt", 2, "is a file");
    shell.ok("mkdir here; cd here; ktour dataset 5 -n 50 -o .; test -s test.parquet");
}

#[test]
fn wrong_requests_are_refused_with_their_reason() {
    let shell = Shell::new();
    for (arguments, code, reason) in [
        ("6 --given 5", 2, "--task complete"),
        ("6 --task complete --given 20..36", 2, "from 1 to 35"),
        ("6 --grade easy", 2, "--task puzzle"),
        ("6 --split 80/10/5", 2, "add up to 100"),
        ("6 --impossible 20", 2, "percentage"),
        ("6 --impossible 120%", 2, "--impossible"),
        ("6 --wrap both", 2, "columns of a dataset"),
        ("6 --distinct", 2, "columns of a dataset"),
        ("30", 2, "512"),
        ("6 5 --closed", 1, "5x5"),
        ("6 --impossible 50%", 3, "--task complete"),
    ] {
        shell.fails(&format!("ktour dataset {arguments} -n 10 -o data"), code, reason);
    }
    assert!(shell.files().is_empty());
}

#[test]
fn each_row_gets_a_verdict_and_strange_ids_are_named() {
    let shell = Shell::with_files("tests/data/dataset-1");
    let stored = shell.text("train.jsonl");
    let rows = Vec::from_iter(
        stored.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()),
    );
    let rows = Vec::from_iter(rows.iter().filter(|row| row["solvable"] == true));
    let line = |id: &serde_json::Value, answer: serde_json::Value| {
        format!("{}\r\n\r\n", serde_json::json!({"ID": id, "answer": answer}))
    };
    let said = serde_json::json!([{"role": "user", "content": "no tour"}, {"role": "assistant", "content": rows[1]["answer"]}]);
    let answers = [
        line(&rows[0]["id"], rows[0]["tour"].clone()),
        line(&rows[1]["id"], said),
        line(&rows[2]["id"], "Answer: no tour".into()),
    ];
    shell.write("answers.jsonl", "\u{feff}".to_owned() + &answers.concat());
    let csv = shell.ok("ktour score train.parquet - --format csv < answers.jsonl");
    let verdicts =
        ["true,valid,1.0", "true,valid,1.0", "false,gave-up,0.0", "false,unanswered,0.0"];
    for (row, verdict) in rows.iter().zip(verdicts) {
        assert!(csv.contains(&format!("\n{},{verdict}\n", row["id"].as_str().unwrap())), "{csv}");
    }
    assert!(csv.starts_with("id,valid,category,reward\n") && csv.lines().count() == 17);
    let summary = shell.ok("ktour score train.jsonl answers.jsonl");
    assert!(summary.contains("12.5%") && summary.contains("\nunanswered    13"), "{summary}");

    shell.write(
        "odd.jsonl",
        [&answers[0], &answers[0], &line(&7.into(), "".into())].map(String::as_str).concat(),
    );
    let message =
        shell.fails("ktour score train.parquet odd.jsonl", 2, "not in train.parquet: '7'").stderr;
    assert!(message.contains(&format!("repeated ids: '{}'", rows[0]["id"].as_str().unwrap())));
    shell.fails("echo '{\"id\": 1}' | ktour score train.parquet -", 2, "\"answer\"");
    shell.fails("ktour score answers.jsonl train.jsonl", 2, "not a split of a dataset");
    shell.fails(
        "ktour list 5 -o t.parquet; ktour score t.parquet answers.jsonl",
        2,
        "not a split of a dataset",
    );
    shell.fails("ktour score train.parquet answers.jsonl -o answers.jsonl", 2, "another file");
}

#[test]
fn tours_go_to_json_lines_and_back() {
    let shell = Shell::new();
    assert_eq!(
        shell.ok("ktour list 3x4 --limit 1 --format jsonl"),
        "{\"tour\":[0,6,8,1,7,9,2,4,10,3,5,11]}\n"
    );
    shell.write("ring.txt", "source,target\nb,\"say \"\"hi\"\"\"\n\"say \"\"hi\"\"\",7\n7,b\n");
    for (board, notation) in [
        ("5", "index"),
        ("5", "algebraic"),
        ("ring.txt --graph", "algebraic"),
        ("ring.txt --graph", "index"),
    ] {
        shell.ok(&format!(
            "ktour list {board} --notation {notation} -o t.jsonl; ktour verify {board} t.jsonl --complete
            ktour convert {board} t.jsonl | cmp - <(ktour list {board})
            ktour list {board} | ktour convert {board} - --format jsonl --notation {notation} | cmp - t.jsonl"
        ));
    }
    shell.ok("for i in 0 1 2; do ktour sample 6 -n 99 --seed 1 --shard $i/3 -o $i.jsonl; done
        ktour merge [012].jsonl -o all.jsonl
        ktour sample 6 -n 99 --seed 1 --format jsonl | cmp - all.jsonl; cat all.jsonl | ktour verify 6 -");
}
