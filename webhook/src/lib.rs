//! The Kubernetes admission protocol over HTTPS, for any one kind of resource.
//!
//! Implement [`Admission`], turn it into routes with [`router`], and [`serve`] them.

mod review;
mod routes;
mod server;

pub use review::{Cause, Operation, Request, Verdict};
pub use routes::{Admission, BODY_TIMEOUT, Hook, MAX_BODY_BYTES, Rejection, Target, router};
pub use server::{Shutdown, serve};
