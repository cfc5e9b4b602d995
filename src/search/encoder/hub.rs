//! Downloads from Hugging Face, or the mirror that `HF_ENDPOINT` names. Only installing a model uses the network.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{Read, Write},
    path::Path,
    sync::Arc,
    time::Duration,
};

use serde::Deserialize;
use ureq::{
    Agent, Body, Proxy,
    http::{Response, Uri},
    tls::{RootCerts, TlsConfig},
};

use crate::{
    cancel::Cancel,
    environment::Environment,
    error::{Code, Error, IoContext, Result},
};

const PATIENCE: Duration = Duration::from_secs(60);
/// How many attempts in a row may bring nothing new.
const ATTEMPTS: usize = 3;
const MAX_FILE_BYTES: u64 = 4 << 30;

pub struct Hub {
    agent: Agent,
    endpoint: String,
    /// For messages: the endpoint without any password in it.
    host: String,
}

impl Hub {
    pub fn new(environment: &Environment) -> Result<Self> {
        let endpoint = environment.get("HF_ENDPOINT").unwrap_or("https://huggingface.co").trim().trim_end_matches('/');
        let uri = endpoint.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or_else(|| Error::invalid("HF_ENDPOINT is not a URL that starts with https:// or http://"))?;
        #[expect(deprecated, reason = "the other provider needs a long C build, and these files are public")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy(environment, uri.scheme_str().unwrap_or_default())?)
            .http_status_as_error(false)
            .timeout_connect(Some(PATIENCE / 4))
            .timeout_per_read(Some(PATIENCE))
            .user_agent(concat!("repertoire/", env!("CARGO_PKG_VERSION")));
        Ok(Self {
            agent: config.build().into(),
            endpoint: endpoint.into(),
            host: uri.host().unwrap_or_default().into(),
        })
    }

    /// The commit that a branch or tag stands for now.
    pub fn commit(&self, name: &str, revision: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Revision {
            sha: String,
        }
        let path = format!("api/models/{name}/revision/{}", revision.replace('/', "%2F"));
        let text = self.get(&path, 0)?.body_mut().read_to_string().map_err(|error| self.failed(&path, error))?;
        let found = serde_json::from_str::<Revision>(&text).ok().filter(|found| is_commit(&found.sha));
        found.map(|found| found.sha).ok_or_else(|| self.failed(&path, "the answer names no commit"))
    }

    /// Carries on from whatever an earlier attempt left beside `target`. `progress` gets bytes done and in all.
    pub fn download(&self, path: &str, target: &Path, progress: &dyn Fn(u64, u64), cancel: &Cancel) -> Result<()> {
        let partial = target.with_extension("partial");
        let length = || fs::metadata(&partial).map_or(0, |metadata| metadata.len());
        let (mut furthest, mut failures) = (length(), 0);
        loop {
            match self.append(path, &partial, length(), progress, cancel) {
                Ok(()) => return fs::rename(&partial, target).on("write", target),
                Err(error) => {
                    failures = if length() > furthest { 0 } else { failures + 1 };
                    furthest = furthest.max(length());
                    if error.code != Code::Network || failures == ATTEMPTS {
                        return Err(error);
                    }
                }
            }
        }
    }

    fn append(
        &self,
        path: &str,
        partial: &Path,
        from: u64,
        progress: &dyn Fn(u64, u64),
        cancel: &Cancel,
    ) -> Result<()> {
        cancel.check()?;
        let response = self.get(path, from)?;
        // A server that cannot resume sends the whole file.
        let mut done = if response.status() == 206 { from } else { 0 };
        let total = response.body().content_length().map_or(0, |length| done + length);
        let mut file = File::options()
            .create(true)
            .write(true)
            .append(done > 0)
            .truncate(done == 0)
            .open(partial)
            .on("write", partial)?;
        let (mut body, mut block) = (response.into_body().into_reader(), vec![0; 256 << 10]);
        loop {
            cancel.check()?;
            if total.max(done) > MAX_FILE_BYTES {
                return Err(Error::new(Code::TooLarge, format!("{path} is over the limit of 4 GiB")));
            }
            progress(done, total.max(done));
            let length = body.read(&mut block).map_err(|error| self.failed(path, error))?;
            if length == 0 {
                return file.sync_data().on("write", partial);
            }
            file.write_all(&block[..length]).on("write", partial)?;
            done += length as u64;
        }
    }

    fn get(&self, path: &str, from: u64) -> Result<Response<Body>> {
        let request = self.agent.get(format!("{}/{path}", self.endpoint));
        let request = if from > 0 { request.header("Range", format!("bytes={from}-")) } else { request };
        let response = request.call().map_err(|error| self.failed(path, error))?;
        match response.status().as_u16() {
            200 | 206 => Ok(response),
            416 if from > 0 => self.get(path, 0),
            status @ (401 | 403 | 404) => {
                Err(Error::not_found(format!("{} has no public {path} (HTTP {status})", self.host)).hint(
                    "check the model's name; for one that needs a login, download it yourself and install the folder",
                ))
            }
            status => Err(self.failed(path, format!("HTTP {status}"))),
        }
    }

    fn failed(&self, path: &str, cause: impl Display) -> Error {
        Error::new(Code::Network, format!("cannot download {path} from {}: {cause}", self.host))
            .hint("run it again to resume, set HF_ENDPOINT to a mirror, or install from a folder")
    }
}

pub fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn proxy(environment: &Environment, scheme: &str) -> Result<Option<Proxy>> {
    let get = |name: &str| environment.get(name).or_else(|| environment.get(&name.to_uppercase()));
    let Some(address) = get(&format!("{scheme}_proxy")).or_else(|| get("all_proxy")) else { return Ok(None) };
    let with_exceptions = |proxy: Proxy| {
        let mut builder = Proxy::builder(proxy.protocol()).host(proxy.host()).port(proxy.port());
        builder = proxy.username().into_iter().fold(builder, |builder, name| builder.username(name));
        builder = proxy.password().into_iter().fold(builder, |builder, password| builder.password(password));
        let exceptions = get("no_proxy").into_iter().flat_map(|list| list.split(','));
        exceptions.fold(builder, |builder, host| builder.no_proxy(host.trim())).build()
    };
    let proxy = Proxy::new(address)
        .and_then(with_exceptions)
        .ok()
        .filter(|proxy| proxy.uri().scheme_str().is_some_and(|scheme| scheme.starts_with("http")));
    proxy.map(Some).ok_or_else(|| {
        Error::invalid("the proxy in the environment is not an HTTP proxy").hint("set HTTPS_PROXY to http://host:port")
    })
}
