//! The gate's planner and state machine, driven by the rig.

mod approvals;
mod audit;
mod calls;
mod causes;
mod faults;
mod formats;
mod histories;
mod limits;
mod moves;
mod notices;
mod providers;
mod records;
mod renames;
mod restore;
mod rig;
mod shared_histories;
mod sharing;
mod states;
mod steps;
mod undo;
mod upgrade;
