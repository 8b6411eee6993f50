//! From the user's Secret to the operand's copy.

use super::{
    Facts, Pass, Subject, Write,
    cause::{Cause, Reason},
};
use crate::{
    render,
    resource::{
        Context, check_encryption_key,
        providers::{Origin, cloudflare},
    },
    rules::review,
    syntax::digest,
    syntax::text::distinct,
};

/// A copy that an operand can run with.
pub(super) struct Usable {
    pub origin: Origin,
    pub digest: String,
    pub has_global_key: bool,
    /// `None` when it is stored already.
    pub write: Option<Write>,
}

fn wanted_origin(cx: &Context<'_>) -> Option<Origin> {
    Some(Origin::of(cx, cx.spec.provider.credentials(cx.platform).secret()?))
}

/// What the pod was made for, whatever the spec says by now. Release 0.1.0 recorded that on the copy only.
pub(super) fn running_origin(subject: &Subject<'_>, facts: &Facts) -> Option<Origin> {
    let recorded = subject.deployment(facts)?.origin.as_deref();
    Origin::parse(recorded.or_else(|| Some(&facts.copy.as_ref()?.origin))?)
}

fn origins(subject: &Subject<'_>, facts: &Facts) -> impl Iterator<Item = Origin> {
    subject.context(facts).and_then(|cx| wanted_origin(&cx)).into_iter().chain(running_origin(subject, facts))
}

/// The Secrets whose presence matters.
pub fn secret_names(subject: &Subject<'_>, facts: &Facts) -> Vec<String> {
    let uncopied = subject.resource.uncopied_secrets.iter().map(ToString::to_string);
    origins(subject, facts).map(|origin| origin.secret).chain(uncopied).collect()
}

/// Those whose content does too. A restart reads only encryption keys, as each copy records the version that it was
/// made from.
pub fn secrets_to_read(subject: &Subject<'_>, facts: &Facts) -> Vec<String> {
    let is_usable = |origin: &Origin| facts.secrets.get(&origin.secret).is_some_and(|secret| !secret.is_token);
    let stale = origins(subject, facts).filter(|origin| is_usable(origin) && !is_fresh(origin, facts));
    let key = subject.spec.as_ref().ok().and_then(|spec| Some(spec.encryption_key()?.0.to_owned()));
    let key = key.filter(|name| facts.secrets.get(name).is_some_and(|secret| !secret.is_token));
    distinct(stale.map(|origin| origin.secret).chain(key))
}

fn last_good(origin: &Origin, facts: &Facts) -> Option<Usable> {
    let copy = facts.copy.as_ref().filter(|copy| copy.origin == origin.to_string())?;
    Some(Usable {
        origin: origin.clone(),
        digest: copy.digest.clone()?,
        has_global_key: copy.has_global_key,
        write: None,
    })
}

fn is_fresh(origin: &Origin, facts: &Facts) -> bool {
    let versions = facts.copy.as_ref().zip(facts.secrets.get(&origin.secret));
    versions.is_some_and(|(copy, secret)| copy.origin_version == *secret.versioned.version)
        && last_good(origin, facts).is_some()
}

impl Pass<'_> {
    /// `None` when the provider needs no Secret.
    pub(super) fn credentials(&mut self, cx: &Context<'_>) -> Result<Option<Usable>, Cause> {
        if let Err(cause) = self.check_uncopied(cx) {
            self.findings.credentials = Some(Err(cause.clone()));
            return Err(cause);
        }
        let origin = wanted_origin(cx);
        self.findings.credentials = Some(Ok(origin.as_ref().map(|origin| origin.secret.clone())));
        let Some(origin) = origin else { return Ok(None) };
        if origin.minted {
            self.request_minting(cx, &origin)?;
        }
        self.current_copy(&origin).map(Some).or_else(|mut cause| {
            let mut makers = self.facts.external_secrets.iter();
            if let Some((maker, external)) = makers.find(|(_, external)| external.target == origin.secret) {
                let word = external
                    .ready_message
                    .as_ref()
                    .map_or("has no status yet".into(), |message| format!("says: {message}"));
                cause.message = format!("{}; the ExternalSecret {maker} {word}", cause.message);
            }
            let kept = last_good(&origin, self.facts);
            if kept.is_some() {
                cause.message += "; external-dns keeps its last good copy";
            }
            self.findings.credentials = Some(Err(cause.clone()));
            kept.map(Some).ok_or(cause)
        })
    }

    /// A new pod could not start without the Secrets that it reads itself, and `Recreate` would first stop the old one.
    fn check_uncopied(&self, cx: &Context<'_>) -> Result<(), Cause> {
        if let Some((_, token)) = cx.spec.secrets().find(|(_, name)| self.is_token(name)) {
            return Err(Reason::SecretInvalid.because(review::token_refusal(token)));
        }
        let about = |name: &str| format!("the Secret {}/{name}", cx.settings.namespace);
        if let Some((_, name)) = cx.spec.awaited_secrets().find(|(_, name)| !self.facts.secrets.contains_key(*name)) {
            return Err(Reason::SecretNotFound.because(format!("{} does not exist", about(name))));
        }
        let Some((name, key)) = cx.spec.encryption_key() else { return Ok(()) };
        let content = self.facts.contents.get(name);
        let content =
            content.ok_or_else(|| Reason::SecretNotFound.because(format!("{} does not exist", about(name))))?;
        check_encryption_key(&content.data, key, cx.dialect())
            .map_err(|fault| Reason::SecretInvalid.because(format!("{} {fault}", about(name))))
    }

    pub(super) fn is_token(&self, secret: &str) -> bool {
        self.facts.secrets.get(secret).is_some_and(|secret| secret.is_token)
    }

    /// The copy of the Secret as that is now.
    pub(super) fn current_copy(&self, origin: &Origin) -> Result<Usable, Cause> {
        let (subject, facts) = (self.subject, self.facts);
        if let Some(fresh) = last_good(origin, facts).filter(|_| is_fresh(origin, facts)) {
            return Ok(fresh);
        }
        let name = format!("the Secret {}/{}", subject.settings.namespace, origin.secret);
        let content = facts
            .contents
            .get(&origin.secret)
            .ok_or_else(|| Reason::SecretNotFound.because(format!("{name} does not exist")))?;
        let data = origin
            .copy(&facts.platform, &content.data)
            .map_err(|fault| Reason::SecretInvalid.because(format!("{name} {fault}")))?;
        let owner = (subject.name, &*subject.resource.uid);
        let secret = Box::new(render::copy(owner, &subject.settings.namespace, origin, &content.version, &data));
        let is_stored = facts
            .copy
            .as_ref()
            .is_some_and(|copy| copy.digest.is_some() && copy.child.has_metadata_of(&secret.metadata));
        let take_over = facts.copy.as_ref().map_or(facts.unlabelled_copy.is_some(), |copy| copy.digest.is_none());
        let write = (!is_stored).then_some(Write::ApplyCopy { secret, take_over });
        Ok(Usable {
            origin: origin.clone(),
            digest: render::data_digest(&data),
            has_global_key: cloudflare::has_global_key(&data),
            write,
        })
    }

    /// All resources of a provider share the request, so it follows the one that needs most.
    fn request_minting(&mut self, cx: &Context<'_>, origin: &Origin) -> Result<(), Cause> {
        let request =
            render::credentials_request(&Context { spec: self.facts.neediest.as_deref().unwrap_or(cx.spec), ..*cx });
        let is_applied = self.facts.requested == Some(digest::digest(digest::canonical(&request)));
        if !is_applied || !self.facts.secrets.contains_key(&origin.secret) {
            self.check_failure()?;
            self.decision.then([Write::RequestCredentials(request.into())]);
        }
        Ok(())
    }

    pub(super) fn delete_copy(&self) -> Option<Write> {
        let labelled = self.facts.copy.as_ref().map(|copy| &copy.uid);
        let uid = labelled.or(self.facts.unlabelled_copy.as_ref().map(|adopted| &adopted.versioned.uid))?;
        Some(Write::DeleteCopy { uid: uid.to_string() })
    }
}
