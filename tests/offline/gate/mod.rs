//! The gate's planner and state machine, driven by the rig.

mod approvals;
mod calls;
mod causes;
mod faults;
mod formats;
mod histories;
mod limits;
mod providers;
mod records;
mod rig;
mod states;
mod steps;
mod undo;
mod upgrade;
