//! One gauge of a scrape, encoded a batch at a time: with thousands of resources, the library's objects for all its
//! series would outweigh the caches.

use prometheus::{TextEncoder, proto};

use super::PREFIX;

const BATCH: usize = 256;

/// Its last series are written when it is dropped.
pub(super) struct Gauge<'a> {
    text: &'a mut String,
    family: proto::MetricFamily,
}

impl<'a> Gauge<'a> {
    pub fn new(text: &'a mut String, name: &str, help: &str) -> Self {
        Self::of_type(text, name, help, proto::MetricType::GAUGE)
    }

    /// For a total that another process keeps.
    pub fn counter(text: &'a mut String, name: &str, help: &str) -> Self {
        Self::of_type(text, name, help, proto::MetricType::COUNTER)
    }

    fn of_type(text: &'a mut String, name: &str, help: &str, kind: proto::MetricType) -> Self {
        let mut family = proto::MetricFamily::default();
        family.set_name(format!("{PREFIX}_{name}"));
        family.set_help(help.into());
        family.set_field_type(kind);
        // The encoder takes no family without a series, and a gauge is described even then.
        family.set_metric(vec![proto::Metric::default()]);
        let mut gauge = Self { text, family };
        gauge.flush(true);
        gauge
    }

    pub fn set(&mut self, labels: &[(&str, &str)], value: impl Into<f64>) {
        let pair = |&(name, value): &(&str, &str)| {
            let mut pair = proto::LabelPair::default();
            pair.set_name(name.into());
            pair.set_value(value.into());
            pair
        };
        let mut metric = proto::Metric::from_label(labels.iter().map(pair).collect());
        if self.family.get_field_type() == proto::MetricType::COUNTER {
            let mut counter = proto::Counter::default();
            counter.set_value(value.into());
            metric.set_counter(counter);
        } else {
            let mut gauge = proto::Gauge::default();
            gauge.set_value(value.into());
            metric.set_gauge(gauge);
        }
        self.family.mut_metric().push(metric);
        if self.family.get_metric().len() >= BATCH {
            self.flush(false);
        }
    }

    /// Writes either the description or the series.
    fn flush(&mut self, description: bool) {
        let encoded = TextEncoder::new().encode_to_string(std::slice::from_ref(&self.family)).unwrap_or_default();
        self.text.extend(encoded.split_inclusive('\n').filter(|line| line.starts_with('#') == description));
        self.family.mut_metric().clear();
    }
}

impl Drop for Gauge<'_> {
    fn drop(&mut self) {
        self.flush(false);
    }
}
