//! The catalog and its fronts, through the real library and binary. One test binary, since each costs a link.

#[path = "../common/mod.rs"]
mod common;

mod audit;
mod command_line;
mod configuration;
mod disclosure;
mod doctor;
#[cfg(unix)]
mod faults;
mod forge;
mod fuzz;
mod layers;
mod live;
mod menu;
mod reading;
#[cfg(unix)]
mod scripts;
mod zones;
