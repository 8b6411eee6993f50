//! One plain HTTP exchange, with a pod or with a container beside this one.

use std::net::SocketAddr;

use axum::{
    BoxError,
    body::Bytes,
    http::{Request, Response, header},
};
use http_body_util::{BodyExt, Full, Limited};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

/// An answer of over `most_bytes` is an error.
pub async fn exchange(
    address: SocketAddr,
    mut request: Request<Bytes>,
    most_bytes: usize,
) -> Result<Response<Bytes>, BoxError> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    request.headers_mut().insert(header::HOST, address.to_string().parse()?);
    let answer = async move {
        let (head, body) = sender.send_request(request.map(Full::new)).await?.into_parts();
        Ok(Response::from_parts(head, Limited::new(body, most_bytes).collect().await?.to_bytes()))
    };
    // The connection ends once the exchange has dropped its sender.
    futures::join!(answer, connection).0
}
