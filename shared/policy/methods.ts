import type { MethodRule } from "./method-rule.ts";

/** Each builder takes the plain parameters, then the checked ones. `MethodRule` says what its fields mean. */
const rule =
  (base: MethodRule) =>
  (plain = "", checked: MethodRule["checked"] = {}): MethodRule => ({ ...base, plain, checked });

const page = rule({ needs: "page" });
const wholeTab = rule({ needs: "tab" });
const subject = rule({ needs: "subject" });
const pageless = rule({ needs: "subject", pageless: true });
const input = rule({ needs: "input" });
const setting = rule({ needs: "page", lasting: true });
/** Answered in engine/gate/local-commands.ts; with `{}`, unless it has a case there. */
const local = rule({ needs: "nothing", local: true });
const anywhere = rule({ needs: "nothing", pageless: true });

const node = { nodeId: "node" } as const;
const anyNode = { nodeId: "node", backendNodeId: "backendNode", objectId: "object" } as const;
const paused = { requestId: "paused" } as const;
const frame = { frameId: "frame" } as const;
const cookie = { url: "site", domain: "cookieDomain", partitionKey: "refused" } as const;
const userAgent = setting("userAgent acceptLanguage platform userAgentMetadata");

/** Every method that code may send, with every parameter that Chrome defines for it. All others are refused. */
export const METHODS: Record<string, MethodRule> = {
  "Accessibility.enable": setting(),
  "Accessibility.disable": page(),
  "Accessibility.getFullAXTree": subject("depth", frame),
  "Accessibility.getRootAXNode": subject("", frame),
  "Accessibility.getPartialAXTree": page("fetchRelatives", { ...anyNode, ...frame, axNodeId: "refused" }),
  "Accessibility.queryAXTree": page("accessibleName role", anyNode),

  // Not matched rules or style sheets: they hold the text of other sites' sheets.
  "CSS.enable": setting(),
  "CSS.disable": page(),
  "CSS.forcePseudoState": setting("forcedPseudoClasses", node),
  "CSS.getBackgroundColors": page("", node),
  "CSS.getComputedStyleForNode": page("", node),
  "CSS.getInlineStylesForNode": page("", node),
  "CSS.getPlatformFontsForNode": page("", node),

  // Page, DOM, Runtime and Network are always on, and the checkpoint depends on their events.
  "DOM.enable": local("includeWhitespace"),
  "DOM.disable": local(),
  "DOM.describeNode": page("depth pierce", anyNode),
  "DOM.discardSearchResults": page("searchId"),
  "DOM.focus": page("", anyNode),
  "DOM.getAttributes": page("", node),
  "DOM.getBoxModel": page("", anyNode),
  "DOM.getContentQuads": page("", anyNode),
  "DOM.getDocument": page("depth pierce"),
  "DOM.getFrameOwner": page("frameId"),
  "DOM.getNodeForLocation": page("x y includeUserAgentShadowDOM ignorePointerEventsNone"),
  "DOM.getOuterHTML": page("includeShadowDOM", anyNode),
  "DOM.getSearchResults": { needs: "process", plain: "searchId fromIndex toIndex" },
  "DOM.performSearch": { needs: "process", plain: "query includeUserAgentShadowDOM" },
  "DOM.pushNodesByBackendIdsToFrontend": page("", { backendNodeIds: "backendNode" }),
  "DOM.querySelector": page("selector", node),
  "DOM.querySelectorAll": page("selector", node),
  "DOM.removeAttribute": page("name", node),
  "DOM.removeNode": page("", node),
  "DOM.requestChildNodes": page("depth pierce", node),
  "DOM.requestNode": page("", { objectId: "object" }),
  "DOM.resolveNode": page("objectGroup", { ...node, backendNodeId: "backendNode", executionContextId: "context" }),
  "DOM.scrollIntoViewIfNeeded": page("rect", anyNode),
  "DOM.setAttributeValue": page("name value", node),
  "DOM.setFileInputFiles": page("", { ...anyNode, files: "files" }),
  "DOM.setNodeValue": page("value", node),
  "DOM.setOuterHTML": page("outerHTML", node),

  "Emulation.clearDeviceMetricsOverride": page(),
  "Emulation.clearGeolocationOverride": page(),
  "Emulation.setAutoDarkModeOverride": setting("enabled"),
  "Emulation.setCPUThrottlingRate": setting("rate"),
  "Emulation.setDefaultBackgroundColorOverride": setting("color"),
  "Emulation.setDeviceMetricsOverride": setting(
    "width height deviceScaleFactor mobile scale screenWidth screenHeight positionX positionY dontSetVisibleSize " +
      "screenOrientation viewport displayFeature devicePosture scrollbarType screenOrientationLockEmulation " +
      "viewportMeta textLayoutMode",
  ),
  "Emulation.setEmulatedMedia": setting("media features"),
  "Emulation.setFocusEmulationEnabled": local("enabled"),
  "Emulation.setGeolocationOverride": setting("latitude longitude accuracy altitude altitudeAccuracy heading speed"),
  "Emulation.setLocaleOverride": setting("locale"),
  "Emulation.setScrollbarsHidden": setting("hidden"),
  "Emulation.setTimezoneOverride": setting("timezoneId"),
  "Emulation.setTouchEmulationEnabled": setting("enabled maxTouchPoints"),
  "Emulation.setUserAgentOverride": userAgent,

  "Fetch.enable": setting("patterns handleAuthRequests"),
  "Fetch.disable": anywhere(),
  "Fetch.continueRequest": pageless("method postData headers interceptResponse", { ...paused, url: "site" }),
  "Fetch.continueResponse": pageless("responseCode responsePhrase responseHeaders binaryResponseHeaders", paused),
  "Fetch.continueWithAuth": pageless("authChallengeResponse", paused),
  "Fetch.failRequest": pageless("errorReason", paused),
  "Fetch.fulfillRequest": pageless("responseCode responseHeaders binaryResponseHeaders body responsePhrase", paused),
  "Fetch.getResponseBody": pageless("", paused),

  "Input.dispatchDragEvent": input("type x y modifiers", { data: "dragData" }),
  "Input.dispatchKeyEvent": input(
    "type modifiers timestamp text unmodifiedText keyIdentifier code key windowsVirtualKeyCode " +
      "autoRepeat isKeypad isSystemKey location commands",
    // With it the key also reaches the browser's own menus, Paste among them.
    { nativeVirtualKeyCode: "dropped" },
  ),
  "Input.dispatchMouseEvent": input(
    "type x y modifiers timestamp button buttons clickCount force tangentialPressure tiltX tiltY twist deltaX deltaY " +
      "pointerType",
  ),
  "Input.dispatchTouchEvent": input("type touchPoints modifiers timestamp"),
  "Input.imeSetComposition": input("text selectionStart selectionEnd replacementStart replacementEnd"),
  "Input.insertText": input("text"),

  "Log.enable": { needs: "process", lasting: true },
  "Log.disable": page(),
  "Log.clear": page(),

  "Network.enable": local(
    "maxTotalBufferSize maxResourceBufferSize maxPostDataSize reportDirectSocketTraffic enableDurableMessages",
  ),
  "Network.disable": local(),
  "Network.deleteCookies": pageless("name path", cookie),
  "Network.emulateNetworkConditions": setting(
    "offline latency downloadThroughput uploadThroughput connectionType packetLoss packetQueueLength packetReordering",
  ),
  "Network.getCookies": pageless("", { urls: "site" }),
  "Network.getRequestPostData": subject("", { requestId: "request" }),
  "Network.getResponseBody": subject("", { requestId: "response" }),
  "Network.setBlockedURLs": setting("urlPatterns urls"),
  "Network.setBypassServiceWorker": setting("bypass"),
  "Network.setCacheDisabled": setting("cacheDisabled"),
  "Network.setCookie": pageless(
    "name value path secure httpOnly sameSite expires priority sourceScheme sourcePort",
    cookie,
  ),
  "Network.setCookies": pageless("", { cookies: "cookies" }),
  "Network.setExtraHTTPHeaders": setting("headers"),
  "Network.setUserAgentOverride": userAgent,

  "Page.enable": local("enableFileChooserOpenedEvent"),
  "Page.disable": local(),
  "Page.addScriptToEvaluateOnNewDocument": setting("runImmediately", {
    source: "newDocumentScript",
    worldName: "world",
    includeCommandLineAPI: "refused",
  }),
  "Page.removeScriptToEvaluateOnNewDocument": { needs: "nothing", plain: "identifier" },
  "Page.bringToFront": local(),
  "Page.captureScreenshot": page("format quality clip captureBeyondViewport optimizeForSpeed", {
    fromSurface: "dropped",
  }),
  "Page.close": local(),
  "Page.createIsolatedWorld": subject("", {
    ...frame,
    worldName: "world",
    grantUniveralAccess: "dropped",
    contentSecurityPolicy: "refused",
    sandboxWorld: "refused",
  }),
  "Page.getFrameTree": { needs: "nothing" },
  "Page.getLayoutMetrics": page(),
  "Page.getNavigationHistory": anywhere(),
  "Page.handleJavaScriptDialog": { needs: "dialog", plain: "accept promptText", pageless: true },
  "Page.navigate": anywhere("transitionType referrerPolicy", { ...frame, url: "destination", referrer: "site" }),
  "Page.navigateToHistoryEntry": anywhere("entryId"),
  "Page.printToPDF": wholeTab(
    "landscape displayHeaderFooter printBackground scale paperWidth paperHeight marginTop marginBottom marginLeft " +
      "marginRight pageRanges preferCSSPageSize generateTaggedPDF generateDocumentOutline",
    { headerTemplate: "refused", footerTemplate: "refused", transferMode: "dropped" },
  ),
  // A reload can post a form again, so it needs the page.
  "Page.reload": pageless("ignoreCache loaderId checkForRepost", { scriptToEvaluateOnLoad: "refused" }),
  "Page.setInterceptFileChooserDialog": setting("enabled cancel mode"),
  "Page.setLifecycleEventsEnabled": setting("enabled"),
  "Page.stopLoading": anywhere(),

  "Runtime.enable": local(),
  "Runtime.disable": local(),
  "Runtime.addBinding": setting("name", { executionContextId: "context", executionContextName: "world" }),
  "Runtime.removeBinding": page("name"),
  "Runtime.awaitPromise": subject("returnByValue generatePreview", { promiseObjectId: "object" }),
  "Runtime.callFunctionOn": subject(
    "functionDeclaration silent returnByValue generatePreview userGesture awaitPromise objectGroup throwOnSideEffect",
    {
      objectId: "object",
      arguments: "arguments",
      executionContextId: "context",
      uniqueContextId: "context",
      serializationOptions: "refused",
    },
  ),
  "Runtime.evaluate": subject(
    "expression objectGroup silent returnByValue generatePreview userGesture awaitPromise throwOnSideEffect timeout " +
      "disableBreaks replMode allowUnsafeEvalBlockedByCSP",
    {
      contextId: "context",
      uniqueContextId: "context",
      includeCommandLineAPI: "refused",
      serializationOptions: "refused",
    },
  ),
  "Runtime.getProperties": subject("ownProperties accessorPropertiesOnly generatePreview nonIndexedPropertiesOnly", {
    objectId: "object",
  }),
  "Runtime.releaseObject": { needs: "nothing", plain: "objectId" },
  "Runtime.releaseObjectGroup": { needs: "nothing", plain: "objectGroup" },

  // The reply is pruned to the cookies that the caller may see.
  "Storage.getCookies": pageless("", { browserContextId: "refused" }),

  // Answered from the caller's own tabs.
  "Target.activateTarget": local("targetId"),
  "Target.attachToTarget": local("targetId flatten"),
  "Target.closeTarget": local("targetId"),
  "Target.createTarget": local("left top width height windowState enableBeginFrameControl newWindow background focus", {
    url: "destination",
    browserContextId: "refused",
    forTab: "refused",
    hidden: "refused",
  }),
  "Target.detachFromTarget": local("sessionId targetId"),
  "Target.getTargetInfo": local("targetId"),
  "Target.getTargets": local("filter"),
};
