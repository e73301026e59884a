// policy "shop.rules.limits", scope "shop"
// Written by Poly from a policy. Poly reads which statements hold, and not Cedar's own decision.
// The context has each input under its name, unless it is unknown.
//
//   RULE/applies     its `when` is true        RULE/broken     it applies, and `require` is false
//   RULE/may-apply   its `when` is unknown     RULE/unproven   it applies, and `require` is unknown
//   MONITOR/N        its Nth `from` or `deny in` fits the proposal

@id("large/applies")
@text("A person looks at more than 100.")
forbid (principal, action, resource) when {
  context["effect.kind"] == "bank.pay"
};

@id("large/broken")
@outcome("escalate")
forbid (principal, action, resource) when {
  context["effect.kind"] == "bank.pay" &&
  context has "effect.payload.amount" &&
  context["effect.payload.amount"] > 100
};

@id("large/unproven")
@outcome("escalate")
forbid (principal, action, resource) when {
  context["effect.kind"] == "bank.pay" &&
  !(context has "effect.payload.amount")
};

@id("spaced/1")
@to("Seen")
forbid (principal, action, resource) when {
  context["effect.kind"] == "bank.pay" &&
  context has "effect.payload.amount" &&
  context["effect.payload.amount"] == 77
};

@id("spaced/2")
@to("Open")
forbid (principal, action, resource) when {
  context["effect.kind"] == "bank.pay" &&
  context has "effect.payload.amount" &&
  context["effect.payload.amount"] < 20 &&
  context["monitor(spaced)"] == "Seen"
};

@id("spaced/3")
@outcome("deny")
@reason("the last one was 77")
forbid (principal, action, resource) when {
  !(context["effect.kind"] != "bank.pay" || (context has "effect.payload.amount" && context["effect.payload.amount"] != 77)) &&
  context["monitor(spaced)"] == "Seen"
};
