//! Training on a small graph and a renumbered copy of it.

use std::fs;

use candle_core::{Device, Tensor};
use ieum_ops::check::finite_differences;
use ieum_ops::{Metric, Parameters, pair_distances, seeded_rng};
use proptest::prelude::*;
use rand::RngExt;

use crate::negatives::{Corrupter, nearest_partners, pools};
use crate::*;

const CPU: &Device = &Device::Cpu;

/// Entity `e` on the left is `entities - 1 - e` on the right, and the even ones are seeds.
fn twins(entities: u32, seed: u64) -> Problem {
    let mut rng = seeded_rng(seed, "twins");
    let mut edge = |at| [at / 3, rng.random_range(0..3), rng.random_range(0..entities)];
    let left: Vec<_> = (0..3 * entities).map(&mut edge).filter(|[h, _, t]| h != t).collect();
    let right = left.iter().map(|&[h, r, t]| [entities - 1 - h, r, entities - 1 - t]).collect();
    let side = |triples| Side { entities: entities as usize, relations: 3, triples };
    let seeds: Vec<_> = (0..entities).step_by(2).map(|e| [e, entities - 1 - e]).collect();
    Problem::new([side(left), side(right)], &seeds).unwrap()
}

fn every_setting() -> impl Iterator<Item = Settings> {
    let all =
        Model::ALL.map(Settings::new).into_iter().chain([Settings::literal(Model::GatTransH)]);
    all.map(|settings| Settings { width: 32, ..settings })
}

fn train(mut trainer: Trainer<'_>, epochs: usize) -> Trainer<'_> {
    for _ in 0..epochs {
        trainer.step().unwrap();
    }
    trainer
}

fn numbers(trainer: &Trainer<'_>) -> [Vec<Vec<f32>>; 2] {
    trainer.embeddings().unwrap().sides.map(|side| side.to_vec2().unwrap())
}

#[test]
fn every_model_learns_to_find_the_partners_that_are_no_seeds() {
    let problem = twins(100, 0);
    let (left, right): (Vec<_>, Vec<_>) = (1..100).step_by(2).map(|e| (e, 99 - e)).unzip();
    let found = |trainer: &Trainer<'_>| {
        let [nearest, _] = trainer.embeddings().unwrap().nearest([&left, &right], 1).unwrap();
        nearest.iter().zip(&right).filter(|(near, partner)| near[0].key == **partner).count()
    };
    for settings in every_setting() {
        let trainer = Trainer::new(&problem, &settings, CPU).unwrap();
        let [before, after] = [found(&trainer), found(&train(trainer, 80))];
        assert!(before < 5 && after > 25, "{before}, then {after} of 50: {settings:?}");
    }
}

#[test]
fn every_variable_gets_a_gradient_that_matches_finite_differences() {
    let problem = twins(6, 0);
    for settings in every_setting() {
        // Margins that are never met keep the losses smooth.
        let settings = Settings {
            width: 6,
            alignment_margin: 9.0,
            triple_margin: 9.0,
            dropout: 0.0,
            ..settings
        };
        let parameters = Parameters::new(0);
        let network = models::build(&problem, &settings, parameters.builder(CPU)).unwrap();
        let network = std::cell::RefCell::new(network);
        // Epoch 1 keeps the wrong answers that it draws at first.
        let loss = || network.borrow_mut().losses(&problem, &settings, 1)?.total();
        let gradients = loss().unwrap().backward().unwrap();
        let (names, variables): (Vec<_>, Vec<_>) = parameters.variables().into_iter().unzip();
        for (name, variable) in names.iter().zip(&variables) {
            let size = gradients.get(variable).expect(name).abs().unwrap().sum_all().unwrap();
            assert!(size.to_scalar::<f32>().unwrap() > 0.0, "{}: {name}", settings.model);
        }
        let name = settings.model.name();
        finite_differences(&variables, loss).expect(name);
    }
}

#[test]
fn the_seed_decides_every_bit_and_the_threads_none() {
    let problem = twins(400, 0);
    for settings in every_setting() {
        let [alone, shared, reseeded] = [(1, 0), (3, 0), (1, 1)].map(|(threads, seed)| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let settings = Settings { seed, ..settings.clone() };
            pool.install(|| numbers(&train(Trainer::new(&problem, &settings, CPU).unwrap(), 6)))
        });
        assert!(alone == shared && alone != reseeded, "{settings:?}");
    }
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    let (problem, folder) = (twins(30, 0), tempfile::tempdir().unwrap());
    let path = folder.path().join("checkpoint");
    for settings in every_setting() {
        let start = || Trainer::new(&problem, &settings, CPU).unwrap();
        let halfway = train(start(), 10);
        assert!(halfway.is_between_draws());
        halfway.save(&path).unwrap();
        let [unbroken, resumed] =
            [halfway, start().resume(&path).unwrap()].map(|run| train(run, 7));
        assert_eq!(unbroken.history(), resumed.history());
        assert!(numbers(&unbroken) == numbers(&resumed), "{settings:?}");
    }
}

#[test]
fn a_checkpoint_that_is_damaged_or_of_another_run_is_refused() {
    let (problem, folder) = (twins(30, 0), tempfile::tempdir().unwrap());
    let (path, settings) = (folder.path().join("checkpoint"), Settings::new(Model::GatTransH));
    train(Trainer::new(&problem, &settings, CPU).unwrap(), 5).save(&path).unwrap();
    let refuses = |problem: &Problem, settings: &Settings, reason: &str| {
        let error = Trainer::new(problem, settings, CPU).unwrap().resume(&path).err().unwrap();
        assert!(error.to_string().contains(reason), "{error}");
    };
    refuses(&twins(30, 1), &settings, "other graphs or seeds");
    refuses(&problem, &Settings { seed: 7, ..settings.clone() }, "its seed is 0, not 7");
    refuses(&problem, &Settings { epochs: 4, ..settings.clone() }, "more than the 4 asked for");

    let whole = fs::read(&path).unwrap();
    let version = b"\"ieum-checkpoint\":\"";
    let version =
        whole.windows(version.len()).position(|at| at == version).unwrap() + version.len();
    for (at, reason) in [(0, "damaged"), (version, "version 2"), (whole.len() - 9, "checksum")] {
        let mut changed = whole.clone();
        changed[at] ^= 3;
        fs::write(&path, changed).unwrap();
        refuses(&problem, &settings, reason);
    }
    fs::write(&path, &whole[..whole.len() / 2]).unwrap();
    refuses(&problem, &settings, "damaged");
}

#[test]
fn a_loss_that_stops_being_finite_stops_the_run() {
    let settings = Settings { learning_rate: 1e38, ..Settings::literal(Model::GatTransH) };
    let problem = twins(30, 0);
    let mut trainer = Trainer::new(&problem, &settings, CPU).unwrap();
    let error = (0..5).find_map(|_| trainer.step().err());
    assert!(matches!(error, Some(Error::Diverged { .. })), "{error:?}");
}

#[test]
fn a_problem_that_cannot_be_trained_on_says_why() {
    let side = |triples: &[_]| Side { entities: 2, relations: 1, triples: triples.to_vec() };
    for (right, seeds, reason) in [
        (side(&[]), &[[0, 0]][..], "right graph has no edges"),
        (side(&[[0, 1, 1]]), &[[0, 0]], "triple [0, 1, 1] is out of range"),
        (side(&[[0, 0, 1]]), &[], "need seeds"),
        (side(&[[0, 0, 1]]), &[[0, 2]], "seed [0, 2] is out of range"),
    ] {
        let error = Problem::new([side(&[[0, 0, 1]]), right], seeds).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn a_corruption_is_false_and_changes_one_end_within_its_graph(entities in 50..200u32, seed: u64) {
        let problem = twins(entities, seed);
        let drawn = Corrupter::new(&problem).draw(&problem, 2, seed, 0);
        prop_assert_eq!(drawn.as_slice().len(), 3 * problem.triples.len());
        for (group, &[head, relation, tail]) in drawn.as_slice().chunks(3).zip(&problem.triples) {
            prop_assert_eq!(group[0], [head, relation, tail]);
            for wrong @ &[h, r, t] in &group[1..] {
                prop_assert!(r == relation && (h == head) != (t == tail));
                prop_assert!(problem.side_of(h) == problem.side_of(t) && !problem.triples.contains(wrong));
            }
        }
    }
}

#[test]
fn each_seed_is_in_one_pool_and_gets_the_nearest_others_of_that_pool() {
    let problem = twins(46, 0);
    let dealt = pools(problem.seeds.len(), 10, 0, 5);
    assert!(dealt.iter().map(Vec::len).eq([8, 8, 7]));
    assert_ne!(dealt, pools(problem.seeds.len(), 10, 0, 10));
    // Every entity lies at its own number, so the nearest on the other side are plain to see.
    let vectors = Tensor::arange(0f32, 92.0, CPU).unwrap().unsqueeze(1).unwrap();
    let partners = nearest_partners(&problem, &dealt, 3, &vectors).unwrap();

    let ends = (0..2).flat_map(|end| (0..problem.seeds.len()).map(move |seed| (seed, end)));
    let naive = ends.flat_map(|(seed, end)| {
        let pool = dealt.iter().find(|pool| pool.contains(&seed)).unwrap();
        let anchor = problem.seeds[seed][end];
        let mut pool = Vec::from_iter(pool.iter().map(|&at| (at, problem.seeds[at][1 - end])));
        pool.sort_by_key(|&(at, entity)| (at != seed, entity.abs_diff(anchor)));
        pool.into_iter().take(4).map(move |(_, entity)| entity.abs_diff(anchor) as f32)
    });
    let distances = pair_distances(&vectors, &partners, Metric::Manhattan).unwrap();
    assert_eq!(distances.to_vec1::<f32>().unwrap(), Vec::from_iter(naive));
}
