//! The driver: it carries out the effects of [`Machine`], and hands it the results and the time. It decides nothing.

mod collector;
mod hashed;
pub mod journal;
mod metrics;
mod provider;
mod query;
mod recorder;
mod reporter;

use std::{
    convert::Infallible,
    net::{SocketAddr, TcpListener},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use k8s_openapi::jiff::Timestamp;
use kube::Client;
use parking_lot::Mutex;
use tokio::{
    sync::{
        OnceCell,
        mpsc::{self, UnboundedReceiver, UnboundedSender},
    },
    time::Instant,
};

pub use self::reporter::read_reports;
use self::{
    collector::Collector, hashed::Hashed, journal::Store, provider::Provider, recorder::Recorder, reporter::Reporter,
};
use super::{
    model::Millis,
    sync::{Effect, Event, Figures, Machine, Save},
};
use crate::{k8s::probes, names::Reader, resource::gate::GateSettings, view::Objects};

/// How long a batch that is under way gets to finish, when the gate is stopped.
const LAST_MOMENTS: Duration = Duration::from_secs(3);

pub struct Config {
    pub settings: GateSettings,
    /// For the collector. It must be on loopback, as the gate asks for no credentials.
    pub listener: TcpListener,
    pub metrics: TcpListener,
    pub provider: SocketAddr,
    pub reader: Arc<Reader>,
    pub objects: Arc<Objects>,
}

/// The time of day at the start, and a steady clock since, so that setting the clock cuts no delay short.
struct Clock(Millis, Instant);

impl Clock {
    fn now(&self) -> Millis {
        self.0 + Millis::try_from(self.1.elapsed().as_millis()).unwrap_or_default()
    }

    fn instant_of(&self, time: Millis) -> Instant {
        self.1 + Duration::from_millis((time - self.0).try_into().unwrap_or(0))
    }

    async fn sleep_until(&self, time: Option<Millis>) {
        match time {
            Some(time) => tokio::time::sleep(Duration::from_millis((time - self.now()).try_into().unwrap_or(0))).await,
            None => std::future::pending().await,
        }
    }
}

struct Driver<'a> {
    collector: &'a Collector,
    provider: Provider,
    settings: &'a GateSettings,
    store: &'a Store,
    recorder: &'a Recorder,
    reporter: &'a Reporter,
    /// Set once the states of an earlier process have been read.
    has_recalled: OnceCell<()>,
    objects: &'a Objects,
    clock: &'a Clock,
    figures: &'a Mutex<Figures>,
}

pub async fn run(client: Client, config: Config, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    let (Config { settings, listener, metrics, provider, reader, objects }, (sender, events)) =
        (config, mpsc::unbounded_channel());
    let collector = Arc::new(Collector::new(settings.clone(), reader, objects.clone(), sender.clone()));
    let (store, recorder, figures) = (Store::new(client.clone(), &settings), Recorder::default(), Arc::default());
    let (reporter, clock) = (Reporter::default(), Clock(Timestamp::now().as_millisecond(), Instant::now()));
    let driver = Driver {
        collector: &collector,
        provider: Provider(provider),
        settings: &settings,
        store: &store,
        recorder: &recorder,
        reporter: &reporter,
        has_recalled: OnceCell::new(),
        objects: &objects,
        clock: &clock,
        figures: &figures,
    };
    tokio::select! {
        outcome = probes::serve(listener, collector::routes(collector.clone())) => outcome,
        outcome = probes::serve(metrics, metrics::routes(figures.clone())) => outcome,
        never = store.follow_orders(&sender) => match never {},
        never = follow_sources(&objects, &sender) => match never {},
        never = recorder.run(&client, &settings, &objects, &clock) => match never {},
        never = reporter.run(&client, &settings, &objects) => match never {},
        () = driver.run(events, stop) => Ok(()),
    }
}

async fn follow_sources(objects: &Objects, events: &UnboundedSender<Event>) -> Infallible {
    loop {
        objects.changed.notified().await;
        drop(events.send(Event::SourcesChanged { arrivals: objects.take_arrivals() }));
    }
}

impl Driver<'_> {
    async fn run(&self, mut events: UnboundedReceiver<Event>, stop: impl Future<Output = ()>) {
        let clock = self.clock;
        let mut machine = Machine::new(self.settings.clone(), fastrand::u64(..), clock.now());
        let (mut calls, mut event) = (FuturesUnordered::new(), Event::Timer);
        let (mut stop, mut stop_at, mut fault) = (pin!(stop.fuse()), None, None);
        while stop_at.is_none_or(|at| machine.is_writing() && Instant::now() < at) {
            let now = clock.now();
            calls.extend(machine.step(event, now).into_iter().map(|effect| self.carry_out(effect)));
            *self.figures.lock() = machine.figures();
            if let Some(new) = machine.fault().filter(|new| fault.as_ref() != Some(new)) {
                tracing::warn!("{new}");
            }
            fault = machine.fault();
            event = loop {
                tokio::select! {
                    Some(result) = calls.next() => if let Some(result) = result { break result },
                    Some(event) = events.recv() => break event,
                    () = clock.sleep_until(machine.wake_at(now)) => break Event::Timer,
                    () = &mut stop => {
                        stop_at = Some(Instant::now() + LAST_MOMENTS);
                        break Event::Timer;
                    }
                    () = tokio::time::sleep_until(stop_at.unwrap_or_else(Instant::now)), if stop_at.is_some() => return,
                }
            };
        }
    }

    /// Passes on the states and the findings, to the journal and to the teams.
    async fn tell(&self, save: &mut Save) {
        if let Some(states) = save.states.take() {
            let recall = || async {
                let stored = self.store.load_states().await;
                self.recorder.recall(&stored);
                self.reporter.recall(&stored);
            };
            self.has_recalled.get_or_init(recall).await;
            self.recorder.take_states(&states, self.clock.now());
            let states: Vec<Hashed<'_>> = states.iter().map(Hashed::new).collect();
            self.reporter.take_states(&states);
            self.store.save_states(&states, std::mem::take(&mut save.findings)).await;
        }
        save.states_as_of.iter().for_each(|time| self.reporter.take_time(self.clock.instant_of(*time), self.objects));
    }

    /// The collector answers through the channel of events.
    async fn carry_out(&self, effect: Effect) -> Option<Event> {
        Some(match effect {
            Effect::Collect => {
                self.collector.release();
                return None;
            }
            Effect::LoadLedger => Event::LedgerLoaded(self.store.load_ledger().await.map_err(Into::into)),
            Effect::LoadHistory => Event::HistoryLoaded(self.store.load_history().await.map_err(Into::into)),
            Effect::LoadBaseline(ledger) => {
                Event::BaselineLoaded(self.store.load_baseline(&ledger).await.map_err(Into::into))
            }
            Effect::Save(mut save) => {
                self.tell(&mut save).await;
                Event::Saved(self.store.save(*save).await.map_err(Into::into))
            }
            Effect::Negotiate => Event::Negotiated(self.provider.negotiate().await.map_err(Into::into)),
            Effect::Adjust(wanted) => Event::Adjusted(self.provider.adjust(wanted).await.map_err(Into::into)),
            Effect::List => Event::Listed(self.provider.list().await.map_err(Into::into)),
            Effect::Query(query) => Event::Queried(query::are_free(self.settings.server.as_ref(), &query).await),
            Effect::Apply(request) => Event::Applied(self.provider.apply(request).await.map_err(Into::into)),
        })
    }
}
