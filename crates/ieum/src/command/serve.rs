//! `ieum serve`.

use std::net::TcpListener;

use crate::serve::{Limits, serve};
use anyhow::{Context, Result};
use clap::value_parser;

use super::link::LinkerArgs;
use super::terminal::Terminal;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    linker: LinkerArgs,
    /// The port; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets anyone who can reach this machine in
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
    /// A name by which a proxy on this machine calls the server; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// An origin whose pages may call the server, such as OpenRefine's http://127.0.0.1:3333; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// The largest request body
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().body_bytes)]
    max_body: usize,
    /// How many requests may be in hand at once
    #[arg(long, value_name = "N", default_value_t = Limits::default().requests, value_parser = value_parser!(u16).range(1..))]
    max_requests: u16,
}

pub(super) fn run(args: Args, terminal: &Terminal) -> Result<()> {
    let linker = args.linker.open(terminal)?;
    let listener = TcpListener::bind((args.host.as_str(), args.port))
        .with_context(|| format!("cannot listen on port {} of {}", args.port, args.host))?;
    let limits = Limits {
        body_bytes: args.max_body,
        requests: args.max_requests,
        hosts: args.allow_host,
        origins: args.allow_origin,
    };
    Ok(serve(linker, listener, limits, terminal)?)
}
