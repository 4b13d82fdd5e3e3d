//! Times the frozen encoder on all cores, for `benches/peers/encoder/time_encoder.py`.
//!
//! Takes a model's folder, a file with a text on each line, and the most pieces to read of each.

#![allow(clippy::print_stdout, reason = "it reports to the script")]

use std::time::Instant;

use candle_core::Device;
use ieum_transformer::{Frozen, Model, Tuner};
use rayon::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, folder, texts, most] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: speed FOLDER TEXTS PIECES".into());
    };
    let model = Model::open(folder.as_ref())?;
    let (tokeniser, frozen) = (model.tokeniser()?, Frozen::new(&model, &Device::Cpu)?);
    let mut sequences = Vec::new();
    for text in std::fs::read_to_string(texts)?.lines() {
        let mut pieces = tokeniser.pieces(text)?;
        pieces.truncate(most.parse()?);
        sequences.push(tokeniser.sequence(&pieces));
    }
    let start = Instant::now();
    let states: Vec<_> =
        sequences.par_iter().map(|sequence| frozen.states(sequence)).collect::<Result<_, _>>()?;
    let seconds = start.elapsed().as_secs_f64();
    // The same pass on candle's tensors, and so on the library's matrix product.
    let (tuner, start) = (Tuner::new(&model, &Device::Cpu)?, Instant::now());
    sequences.par_chunks(1).try_for_each(|one| tuner.layers().forward(one).map(drop))?;
    let on_tensors = start.elapsed().as_secs_f64();
    let some = Vec::from_iter(states.iter().take(8));
    println!(
        "{}",
        serde_json::json!({"seconds": seconds, "seconds_on_tensors": on_tensors, "sequences": sequences, "states": some})
    );
    Ok(())
}
