//! The Kubernetes admission protocol over HTTPS, for any one kind of resource.
//!
//! Implement [`Admission`], turn it into routes with [`router`], and [`serve`] them.

mod admission;
mod review;
mod routes;
mod server;

pub use admission::{Admission, Hook, Rejection, Target};
pub use review::{Cause, Operation, Request, Verdict};
pub use routes::router;
pub use server::{Shutdown, serve};
