//! The arguments of each order.

use clap::Args;

use super::Given;
use crate::{
    cli::remote::options::{self, Common, Patience},
    resource::order::{OtherOwner, Task},
};

#[derive(Args)]
#[group(skip)]
pub struct Sync {
    /// The ExternalDNS resource
    pub(super) name: String,
    #[command(flatten)]
    pub(super) patience: Patience,
    #[command(flatten)]
    pub common: Common,
}

/// What every order that proposes a plan takes.
#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The ExternalDNS resource
    pub(super) name: String,
    /// Approve the plan too, and wait for the result
    #[arg(long, short)]
    pub(super) yes: bool,
    #[command(flatten)]
    pub(super) patience: Patience,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
#[group(skip)]
struct Hosts {
    /// Only these names, or with *. before one those below it
    #[arg(value_name = "HOST", value_parser = options::pattern)]
    hosts: Vec<String>,
}

#[derive(Args)]
#[group(skip)]
struct Affixes {
    /// The prefix of that owner's ownership records, if it is not the resource's; it may be empty
    #[arg(long, value_name = "PREFIX", requires = "owner", conflicts_with = "from_suffix", allow_hyphen_values = true)]
    from_prefix: Option<String>,
    /// The suffix of that owner's ownership records
    #[arg(long, value_name = "SUFFIX", requires = "owner", allow_hyphen_values = true)]
    from_suffix: Option<String>,
}

impl Affixes {
    fn of(&self, owner: Option<&String>) -> Option<OtherOwner> {
        let given = [&self.from_prefix, &self.from_suffix];
        let affixes =
            given.iter().any(|affix| affix.is_some()).then(|| given.map(|affix| affix.clone().unwrap_or_default()));
        owner.map(|id| OtherOwner { id: id.trim().into(), affixes })
    }
}

#[derive(Args)]
#[group(skip)]
pub struct Adopt {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    hosts: Hosts,
    /// Take every name that the sources want
    #[arg(long, required_unless_present = "hosts", conflicts_with = "hosts")]
    all: bool,
    /// Take the records of this owner id, and not those without an owner
    #[arg(long = "from", value_name = "OWNER")]
    owner: Option<String>,
    #[command(flatten)]
    affixes: Affixes,
}

#[derive(Args)]
#[group(skip)]
pub struct Release {
    #[command(flatten)]
    options: Options,
    /// These names, or with *. before one those below it
    #[arg(value_name = "HOST", required = true, value_parser = options::pattern)]
    hosts: Vec<String>,
}

#[derive(Args)]
#[group(skip)]
pub struct Clean {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    hosts: Hosts,
    /// Delete all that this owner id has left, except names that the resource wants or protects
    #[arg(long, value_name = "OWNER")]
    owner: Option<String>,
    #[command(flatten)]
    affixes: Affixes,
}

#[derive(Args)]
#[group(skip)]
pub struct Restore {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    hosts: Hosts,
    /// The moment, such as 2026-01-02T09:04:05Z, or an age such as 10m
    #[arg(long, value_name = "TIME", value_parser = options::moment)]
    to: i64,
}

#[derive(Args)]
#[group(skip)]
pub struct Evict {
    #[command(flatten)]
    options: Options,
    /// The member's owner id
    owner: String,
    #[command(flatten)]
    hosts: Hosts,
    /// End its eviction
    #[arg(long)]
    release: bool,
}

impl Adopt {
    pub fn order(&self) -> Given<'_> {
        let task = Task::Adopt { from: self.affixes.of(self.owner.as_ref()) };
        Given { task, hosts: &self.hosts.hosts, options: &self.options }
    }
}

impl Release {
    pub fn order(&self) -> Given<'_> {
        Given { task: Task::Release, hosts: &self.hosts, options: &self.options }
    }
}

impl Clean {
    pub fn order(&self) -> Given<'_> {
        let task = Task::Clean { owner: self.affixes.of(self.owner.as_ref()) };
        Given { task, hosts: &self.hosts.hosts, options: &self.options }
    }
}

impl Restore {
    pub fn order(&self) -> Given<'_> {
        Given { task: Task::Restore { to: self.to }, hosts: &self.hosts.hosts, options: &self.options }
    }
}

impl Evict {
    pub fn order(&self) -> Given<'_> {
        let member = self.owner.trim().into();
        let task = if self.release { Task::Readmit { member } } else { Task::Evict { member } };
        Given { task, hosts: &self.hosts.hosts, options: &self.options }
    }
}
