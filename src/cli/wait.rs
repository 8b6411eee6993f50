//! `wait-for-provider`: an init container that keeps external-dns from starting before its webhook provider.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpStream},
    process::ExitCode,
    time::Duration,
};

use clap::Args;

use crate::resource::gate::PROVIDER_PORT;

#[derive(Args)]
pub struct Options {
    /// The provider's port on loopback
    #[arg(long, default_value_t = PROVIDER_PORT)]
    port: u16,
}

pub fn run(&Options { port }: &Options) -> ExitCode {
    let loopback: [IpAddr; 2] = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    eprintln!("waiting for the provider to listen on localhost:{port}");
    while !loopback.iter().any(|address| TcpStream::connect((*address, port)).is_ok()) {
        std::thread::sleep(Duration::from_millis(200));
    }
    ExitCode::SUCCESS
}
