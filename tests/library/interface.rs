//! The conveniences of the library's public face.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use ktour::{BigUint, Counter, Error, Run, Tours};
use rayon::prelude::*;

use crate::reference::Spec;

#[test]
fn an_iterator_and_a_flat_array_hold_the_rows_of_a_list_or_sample() {
    let (query, run) = (Spec::knight(5, 6).query(), Run::new());
    for tours in [Tours::all(&query), Tours::sample(&query, 500, 1), Tours::all(&query).limit(0)] {
        let rows = tours.clone().to_vec(&run).unwrap();
        assert!(tours.clone().into_iter().collect::<Result<Vec<_>, _>>().unwrap() == rows);
        assert!(tours.to_flat_vec(&run).unwrap() == rows.concat());
    }
}

#[test]
fn dropping_an_iterator_stops_its_job_and_no_other() {
    let (endless, run) = (Tours::all(&Spec::knight(8, 8).query()), Run::new());
    assert_eq!(endless.clone().iter(&run).take(3).count(), 3);
    // This search finds no tour for a very long time, so only a cancellation can end it.
    drop(Tours::all(&Spec::knight(20, 20).query()).iter(&run));
    assert_eq!(Counter::new(&Spec::knight(5, 5).query()).count(&run).unwrap(), 1728);

    let mut tours = endless.iter(&run);
    run.cancel();
    assert_eq!(tours.find_map(Result::err), Some(Error::Cancelled));
    assert!(tours.next().is_none());
}

#[test]
fn a_count_is_a_number() {
    let count = Counter::new(&Spec::knight(5, 5).query()).count(&Run::new()).unwrap();
    assert!(count == 1728_usize && count != 1727_u64 && count > -1 && count < 1729_u128);
    assert_eq!(BigUint::from(&count), BigUint::from(12_u8).pow(3));
}

#[test]
fn a_listener_hears_of_progress() {
    let phases = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&phases);
    let run = Run::new().on_progress(move |progress| heard.lock().unwrap().push(progress.phase()));
    Counter::new(&Spec::knight(6, 6).query()).count(&run).unwrap();
    assert!(!phases.lock().unwrap().is_empty());
}

#[test]
#[cfg(feature = "files")]
fn a_verdict_has_its_fault_as_values() {
    use ktour::{Category, Input, TourReader, Verifier};
    let rows = "0,6,8,1,7,9,2,4,10,3,5,11\n0,6,8,7,1,9,2,4,10,3,5,11\n";
    let query = Spec::knight(3, 4).query();
    let mut reader = TourReader::new(Input::from_reader("", rows.as_bytes()), &query).unwrap();
    let verdict = Verifier::new().verify(&mut reader, &Run::new()).unwrap();
    assert_eq!((verdict.row(), verdict.step()), (Some(2), Some(4)));
    assert_eq!(verdict.fault().unwrap().category(), Category::IllegalMove);
}

#[test]
fn settings_that_do_not_go_together_are_refused_in_either_order() {
    use ktour::{Closure, Measure, Puzzles, Query, Solver};
    let plain = || Query::new("5x5".parse().unwrap());
    let wazir = || "wazir".parse().unwrap();
    let cases = [
        (
            plain().with_required(0, 7).unwrap().with_piece(wazir()),
            plain().with_piece(wazir()).with_required(0, 7),
        ),
        (
            plain().with_forbidden(0, 7).unwrap().with_piece(wazir()),
            plain().with_piece(wazir()).with_forbidden(0, 7),
        ),
        (
            plain().with_fewest(Measure::Angle(37)).unwrap().with_piece(wazir()),
            plain().with_piece(wazir()).with_fewest(Measure::Angle(37)),
        ),
        (
            plain()
                .with_closure(Closure::Closed)
                .with_any_start()
                .unwrap()
                .with_closure(Closure::Open),
            plain().with_closure(Closure::Open).with_any_start(),
        ),
    ];
    let run = Run::new();
    for (late, early) in cases {
        let refusal = Some(early.unwrap_err());
        assert_eq!(Counter::new(&late).count(&run).err(), refusal);
        assert_eq!(Solver::new(&late).solve(&run).err(), refusal);
        assert_eq!(Tours::all(&late).iter(&run).next().unwrap().err(), refusal);
        assert!(Puzzles::new(&late, 1, 1).to_vec(&run).is_err());
    }
}

#[test]
fn jobs_that_a_rayon_worker_starts_do_not_nest() {
    let (query, run) = (Spec::knight(5, 6).query(), Run::new().threads(2));
    let running = AtomicUsize::new(0);
    let jobs = |seed| {
        assert_eq!(running.fetch_add(1, Relaxed), 0);
        assert_eq!(Counter::new(&query).count(&run).unwrap(), 37_568);
        assert_eq!(Tours::all(&query).limit(50).to_vec(&run).unwrap().len(), 50);
        assert_eq!(Tours::sample(&query, 5, seed).to_vec(&run).unwrap().len(), 5);
        running.fetch_sub(1, Relaxed);
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| Vec::from_iter(0..8).into_par_iter().with_max_len(1).for_each(jobs));
}
