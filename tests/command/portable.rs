//! The loops that use a CPU's extra instructions have twins that do not.

use crate::shell::Shell;

#[test]
fn the_portable_twins_give_the_same_bytes() {
    let shell = Shell::new();
    for job in [
        "ktour count 6x7 --closed --engine search",
        "ktour count 2x70 --piece wazir --engine search",
        "ktour count 7 5x30 --engine frontier --start a1",
        "ktour list 6 --start c1",
        "ktour list 5x6 --format parquet | ktour convert 5x6 - --format csv",
        "ktour list 4x40 --limit 500",
        "ktour list 4x6 --piece 1,2+0,3 --magic",
        "ktour list 2x10 --piece king --magic",
        "ktour list 5x6 | ktour verify 5x6 - --complete",
        "ktour sample 7 -n 3000 --seed 1",
        "ktour sample 5x30 -n 50 --seed 1 --method 2",
    ] {
        let settings =
            ["unset KTOUR_PORTABLE", "export KTOUR_NO_AVX512=1", "export KTOUR_PORTABLE=1"];
        let [best, avx2, portable] = settings.map(|setting| shell.ok(&format!("{setting}; {job}")));
        assert!(best == avx2 && best == portable, "{job}");
    }
}
