//! The work queue: a name waits once however often it is added, and is never handed to two workers at a time.

use std::{
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

#[derive(Default)]
pub struct Queue {
    state: Mutex<Names>,
    ready: Notify,
}

#[derive(Default)]
struct Names {
    open: bool,
    order: VecDeque<Arc<str>>,
    /// In `order`, or to be put there when its worker is done.
    waiting: HashSet<Arc<str>>,
    active: HashSet<Arc<str>>,
    /// Those to be added later. Each has one time, the earliest.
    due: HashMap<Arc<str>, Instant>,
    schedule: BTreeSet<(Instant, Arc<str>)>,
}

/// Keeps the queue open. Without one, names are dropped, so a replica that does not lead gathers none.
pub struct Open<'a>(&'a Queue);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        *self.0.state.lock() = Names::default();
    }
}

impl Queue {
    pub fn open(&self) -> Open<'_> {
        self.state.lock().open = true;
        Open(self)
    }

    pub fn is_open(&self) -> bool {
        self.state.lock().open
    }

    pub fn add(&self, name: &str) {
        let mut state = self.state.lock();
        if state.open && !state.waiting.contains(name) {
            let name: Arc<str> = name.into();
            state.waiting.insert(name.clone());
            if !state.active.contains(&name) {
                state.order.push_back(name);
                self.ready.notify_one();
            }
        }
    }

    pub fn add_after(&self, name: &str, delay: Duration) {
        let (mut state, name, at) = (self.state.lock(), Arc::<str>::from(name), Instant::now() + delay);
        if state.open && state.due.get(&name).is_none_or(|earlier| *earlier > at) {
            if let Some(later) = state.due.insert(name.clone(), at) {
                state.schedule.remove(&(later, name.clone()));
            }
            state.schedule.insert((at, name));
            self.ready.notify_one();
        }
    }

    /// Adds the names whose time has come, and tells when the next one's does.
    fn release_due(&self) -> Option<Instant> {
        loop {
            let mut state = self.state.lock();
            let (at, name) = state.schedule.first()?.clone();
            if at > Instant::now() {
                return Some(at);
            }
            state.schedule.pop_first();
            state.due.remove(&name);
            drop(state);
            self.add(&name);
        }
    }

    /// The next name. Its worker must call [`Queue::done`].
    pub async fn next(&self) -> Arc<str> {
        loop {
            let next_due = self.release_due();
            {
                let mut state = self.state.lock();
                if let Some(name) = state.order.pop_front() {
                    state.waiting.remove(&name);
                    state.active.insert(name.clone());
                    if !state.order.is_empty() {
                        self.ready.notify_one();
                    }
                    return name;
                }
            }
            match next_due {
                Some(at) => drop(tokio::time::timeout_at(at, self.ready.notified()).await),
                None => self.ready.notified().await,
            }
        }
    }

    pub fn done(&self, name: Arc<str>) {
        let mut state = self.state.lock();
        if state.active.remove(&name) && state.waiting.contains(&name) {
            state.order.push_back(name);
            self.ready.notify_one();
        }
    }

    pub fn depth(&self) -> usize {
        self.state.lock().waiting.len()
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_name_added_while_active_waits_for_its_worker() {
        let queue = Queue::default();
        let _open = queue.open();
        let next = || queue.next().now_or_never();
        ["a", "a", "b"].into_iter().for_each(|name| queue.add(name));
        let first = next().unwrap();
        queue.add("a");
        assert_eq!((&*first, next().as_deref(), next()), ("a", Some("b"), None));
        queue.done(first);
        assert_eq!((next().as_deref(), queue.depth()), (Some("a"), 0));
    }

    #[tokio::test]
    async fn a_delayed_name_comes_once_at_its_earliest_time() {
        let queue = Queue::default();
        let _open = queue.open();
        queue.add_after("late", Duration::from_hours(1));
        queue.add_after("soon", Duration::from_hours(1));
        queue.add_after("soon", Duration::from_millis(1));
        assert_eq!(&*queue.next().await, "soon");
        assert_eq!((queue.next().now_or_never(), queue.state.lock().schedule.len()), (None, 1));
    }

    #[test]
    fn a_closed_queue_holds_nothing() {
        let queue = Queue::default();
        let open = queue.open();
        queue.add("a");
        drop(open);
        queue.add("b");
        assert_eq!(queue.depth(), 0);
    }
}
