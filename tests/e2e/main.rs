//! Tests that run the `ieum` binary as a user would.

#![allow(clippy::unwrap_used, clippy::panic)]

mod align;
mod dedupe;
mod embed;
mod encoder;
mod faults;
mod feedback;
mod files;
mod link;
mod link_faults;
mod link_files;
mod merge;
mod names;
mod overlap;
mod real_files;
mod records;
mod sandbox;
mod serve;
mod twins;
mod wiki;
