//! The gate's planner and state machine, driven by the rig.

mod faults;
mod formats;
mod histories;
mod limits;
mod records;
mod rig;
mod states;
mod steps;
mod undo;
mod upgrade;
