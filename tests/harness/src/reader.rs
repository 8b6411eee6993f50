//! A client of BIND that asks for names five times a second, and notes each one that is missing.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    thread,
};

use crate::{dns, pause};

/// For each name, how often it had no address.
#[derive(Default)]
pub struct Reader(Arc<Mutex<BTreeMap<String, usize>>>);

impl Reader {
    pub fn start() -> Self {
        let reader = Self::default();
        let names = Arc::downgrade(&reader.0);
        thread::spawn(move || {
            while let Some(names) = names.upgrade() {
                for (name, misses) in names.lock().unwrap().iter_mut() {
                    *misses += usize::from(dns::plain_addresses(53, name).is_some_and(|found| found.is_empty()));
                }
                drop(names);
                pause(200);
            }
        });
        reader
    }

    pub fn follow(&self, names: impl IntoIterator<Item = String>) {
        self.0.lock().unwrap().extend(names.into_iter().map(|name| (name, 0)));
    }

    pub fn missed(&self) -> Vec<String> {
        self.0.lock().unwrap().iter().filter(|(_, misses)| **misses > 0).map(|(name, _)| name.clone()).collect()
    }
}
