//! Which certificates a `rediss` URL trusts.

use super::address::Address;
use super::url::Url;
use crate::error::{Error, Result};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use std::sync::Arc;

/// Reads the certificates that the URL names.
pub fn client_config(url: &Url) -> Result<ClientConfig> {
    let provider = CryptoProvider::get_default().cloned();
    let provider = provider.unwrap_or_else(|| Arc::new(crypto::aws_lc_rs::default_provider()));
    let verifier = Verifier::new(url, provider.signature_verification_algorithms)?;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|cause| Error::input(format!("cannot set TLS up: {cause}")).caused_by(cause))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let (Some(cert), Some(key)) = (&url.cert, &url.key) else {
        return Ok(builder.with_no_client_auth());
    };
    let private_key = PrivateKeyDer::from_pem_file(key).map_err(|cause| unreadable(key, cause))?;
    let config = builder.with_client_auth_cert(read_certificates(cert)?, private_key);
    config.map_err(|cause| unreadable(key, cause))
}

fn read_certificates(path: &str) -> Result<Vec<CertificateDer<'static>>> {
    let certificates: Result<Vec<_>, _> =
        CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    match certificates.map_err(|cause| unreadable(path, cause))? {
        none if none.is_empty() => Err(unreadable(path, "it has no certificate in PEM")),
        certificates => Ok(certificates),
    }
}

fn unreadable(path: &str, cause: impl std::fmt::Display) -> Error {
    if path.contains("-----BEGIN") {
        return Error::input(
            "the Redis URL has a key or a certificate where a file's path belongs",
        );
    }
    Error::input(format!(
        "cannot read {path:?}, named in the Redis URL: {cause}"
    ))
}

#[derive(Debug)]
struct Verifier {
    roots: RootCertStore,
    /// Those of `?ca=`. A server that shows one of these very certificates needs no other proof.
    pinned: Vec<CertificateDer<'static>>,
    /// Cluster and Sentinel may announce addresses that the provider's certificate does not name.
    seed_names: Vec<ServerName<'static>>,
    accepts_any: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn new(url: &Url, algorithms: WebPkiSupportedAlgorithms) -> Result<Self> {
        let pinned = url.ca.as_deref().map(read_certificates).transpose()?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &pinned {
            Some(own) => own.clone(),
            None => rustls_native_certs::load_native_certs().certs,
        });
        let name_of = |seed: &Address| match seed {
            Address::Tcp(host, _) => ServerName::try_from(host.clone()).ok(),
            Address::Unix(_) => None,
        };
        Ok(Self {
            roots,
            pinned: pinned.unwrap_or_default(),
            seed_names: url.seeds.iter().filter_map(name_of).collect(),
            accepts_any: url.is_insecure,
            algorithms,
        })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.accepts_any || self.pinned.iter().any(|pinned| pinned == own) {
            return Ok(ServerCertVerified::assertion());
        }
        let own = ParsedCertificate::try_from(own)?;
        verify_server_cert_signed_by_trust_anchor(
            &own,
            &self.roots,
            chain,
            now,
            self.algorithms.all,
        )?;
        let names_a_seed = self
            .seed_names
            .iter()
            .any(|seed| verify_server_name(&own, seed).is_ok());
        if !names_a_seed {
            verify_server_name(&own, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
