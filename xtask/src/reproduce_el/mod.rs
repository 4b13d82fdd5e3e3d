//! `cargo xtask reproduce-el`: the two tables of Hong's talk on entity linking (2020).

mod bootstrap;
mod data;
mod dump;
mod models;
mod runs;
mod table;
#[cfg(test)]
mod tests;

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Result;
use ieum::link::Settings;

use self::data::{Data, Sizes};
use self::models::Model;
use self::runs::Experiment;
use crate::results::{Setup, publish};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Prepared files, as `ieum wiki` writes them [default: download Korean Wikipedia]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["contact", "date"])]
    data: Option<PathBuf>,
    #[command(flatten)]
    dump: dump::Args,
    /// The models to run, by number, separated by commas [default: all]
    #[arg(long, value_name = "1-8", value_delimiter = ',', value_parser = Model::numbered)]
    models: Vec<Model>,
    /// Run each model with this many random seeds, and give the mean and standard deviation
    #[arg(long, value_name = "N", default_value = "3", default_value_if("quick", "true", "1"))]
    seeds: NonZeroU64,
    /// The talk's model alone, with none of Ieum's features
    #[arg(long)]
    literal: bool,
    /// Make no triples from the names in the entities' descriptions
    #[arg(long)]
    given_triples: bool,
    /// One seed, one epoch and a tenth of the contexts
    #[arg(long, conflicts_with = "epochs")]
    quick: bool,
    /// Train for at most this many epochs
    #[arg(long, value_name = "N")]
    epochs: Option<NonZeroUsize>,
    #[command(flatten)]
    setup: Setup,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let device = args.setup.device;
    crate::cuda::rerun_if_needed(device)?;
    let files = args.data.clone().map_or_else(|| args.dump.prepare(), Ok)?;
    let sizes = if args.quick { Sizes::QUICK } else { Sizes::TALK };
    let data = &Data::load(&files, sizes, args.given_triples)?;
    let name = if args.literal { "reproduce-el-literal" } else { "reproduce-el" };
    let folder = &args.setup.folder(name, &data.name);
    let epochs = args.epochs.map(NonZeroUsize::get).or(args.quick.then_some(1));

    let mut runs = Vec::new();
    for seed in args.setup.seeds(args.seeds) {
        let usual = Settings::default();
        let shared = Settings {
            seed,
            literal: args.literal,
            epochs: epochs.unwrap_or(usual.epochs),
            ..usual
        };
        runs.extend(Experiment { data, shared, device, folder }.finish(&args.models)?);
    }
    publish(folder, data, &runs, ("tables.md", &table::render(data, &runs)))
}
