(* Derivatives and continuity, and the consequences of the mean value theorem. *)

Lemma derive_constant (x c : R) : derivable_pt_lim (fun _ => c) x 0.
Proof. apply derivable_pt_lim_const. Qed.

Lemma derive_variable (x : R) : derivable_pt_lim (fun y => y) x 1.
Proof. apply derivable_pt_lim_id. Qed.

Lemma derive_sum {f g x a b} : derivable_pt_lim f x a -> derivable_pt_lim g x b ->
  derivable_pt_lim (fun y => f y + g y) x (a + b).
Proof. apply derivable_pt_lim_plus. Qed.

Lemma derive_difference {f g x a b} : derivable_pt_lim f x a -> derivable_pt_lim g x b ->
  derivable_pt_lim (fun y => f y - g y) x (a - b).
Proof. apply derivable_pt_lim_minus. Qed.

Lemma derive_product {f g x a b} : derivable_pt_lim f x a -> derivable_pt_lim g x b ->
  derivable_pt_lim (fun y => f y * g y) x (a * g x + f x * b).
Proof. apply derivable_pt_lim_mult. Qed.

Lemma derive_composition {f g x a b} : derivable_pt_lim f x a -> derivable_pt_lim g (f x) b ->
  derivable_pt_lim (fun y => g (f y)) x (b * a).
Proof. apply derivable_pt_lim_comp. Qed.

Lemma derive_quotient {f g x a b} : derivable_pt_lim f x a -> derivable_pt_lim g x b ->
  g x <> 0 -> derivable_pt_lim (fun y => f y / g y) x ((a - f x / g x * b) / g x).
Proof.
  intros F G N. replace (_ / g x) with ((a * g x - b * f x) / (g x)²) by (unfold Rsqr; now field).
  now apply derivable_pt_lim_div.
Qed.

Lemma derive_power (p : positive) (x : R) : derivable_pt_lim (fun y => y ^ Pos.to_nat p) x
  (IZR (Zpos p) * x ^ Nat.pred (Pos.to_nat p)).
Proof. rewrite <- positive_nat_Z, <- INR_IZR_INZ. apply derivable_pt_lim_pow. Qed.

Lemma derive_inverse {f x a} : derivable_pt_lim f x a -> f x <> 0 ->
  derivable_pt_lim (fun y => / f y) x (- a / f x ^ 2).
Proof.
  intros F N. apply (derivable_pt_lim_ext (fun y => 1 / f y)); [intro; lra |].
  replace (- a / f x ^ 2) with ((0 - 1 / f x * a) / f x) by now field.
  exact (derive_quotient (derive_constant x 1) F N).
Qed.

Lemma derivative_continuous {f x a} : derivable_pt_lim f x a -> continuity_pt f x.
Proof. intros H. apply derivable_continuous_pt. now exists a. Qed.

Lemma positive_nearby {f x} : continuity_pt f x -> 0 < f x ->
  exists d, 0 < d /\ forall y, Rabs (y - x) < d -> 0 < f y.
Proof.
  intros C P. destruct (C _ P) as [d [D H]]. exists d. split; [easy |]. intros y B.
  destruct (Req_dec x y) as [<- | N]; [easy |].
  specialize (H y (conj (conj I N) B)). simpl in H. unfold R_dist in H. split_branches; lra.
Qed.

Lemma derive_rpow {f g x a b} : derivable_pt_lim f x a -> derivable_pt_lim g x b -> 0 < f x ->
  derivable_pt_lim (fun y => rpow (f y) (g y)) x
    (rpow (f x) (g x) * (b * ln (f x) + g x * (1 / f x * a))).
Proof.
  intros F G P. destruct (positive_nearby (derivative_continuous F) P) as [d [D H]].
  apply (derivable_pt_lim_locally_ext (fun y => exp (g y * ln (f y))) _ x (x - d) (x + d)).
  - lra.
  - intros y B. symmetry. apply rpow_exp, H. split_branches; lra.
  - rewrite rpow_exp by easy. replace (1 / f x) with (/ f x) by lra.
    exact (derive_composition (derive_product G (derive_composition F (derivable_pt_lim_ln _ P)))
      (derivable_pt_lim_exp _)).
Qed.

Lemma continuous_sum {f g x} : continuity_pt f x -> continuity_pt g x ->
  continuity_pt (fun y => f y + g y) x.
Proof. apply continuity_pt_plus. Qed.

Lemma continuous_difference {f g x} : continuity_pt f x -> continuity_pt g x ->
  continuity_pt (fun y => f y - g y) x.
Proof. apply continuity_pt_minus. Qed.

Lemma continuous_product {f g x} : continuity_pt f x -> continuity_pt g x ->
  continuity_pt (fun y => f y * g y) x.
Proof. apply continuity_pt_mult. Qed.

Lemma continuous_quotient {f g x} : continuity_pt f x -> continuity_pt g x -> g x <> 0 ->
  continuity_pt (fun y => f y / g y) x.
Proof. apply continuity_pt_div. Qed.

Lemma continuous_composition {f g x} : continuity_pt f x -> continuity_pt g (f x) ->
  continuity_pt (fun y => g (f y)) x.
Proof. apply continuity_pt_comp. Qed.

Lemma continuous_rpow {f g x} : continuity_pt f x -> continuity_pt g x -> 0 < f x ->
  continuity_pt (fun y => rpow (f y) (g y)) x.
Proof.
  intros F G P. destruct (positive_nearby F P) as [d [D H]].
  apply (continuity_pt_locally_ext (fun y => exp (g y * ln (f y))) _ d x D).
  - intros y B. symmetry. now apply rpow_exp, H.
  - refine (continuous_composition (continuous_product G (continuous_composition F _)) _);
    eapply derivative_continuous; [now apply derivable_pt_lim_ln | apply derivable_pt_lim_exp].
Qed.

Lemma continuous_root (x c : R) : 0 <= x -> 0 < c -> continuity_pt (fun y => rpow y c) x.
Proof.
  intros [P | <-] C.
  { exact (derivative_continuous (derive_rpow (derive_variable x) (derive_constant x c) P)). }
  destruct (Req_dec c (floor c)) as [E | N].
  { unfold floor in E. rewrite (rpow_literal _ _ E). rewrite E in C. apply lt_IZR in C.
    destruct (Int_part c); try lia. exact (derivative_continuous (derive_power p 0)). }
  intros e E. exists (rpow e (/ c)). split; [rewrite rpow_exp by easy; apply exp_pos |].
  intros y [_ B]. simpl in *. unfold R_dist in *. rewrite rpow_zero_base, Rminus_0_r in * by lra.
  destruct (Rlt_dec 0 y) as [Y | Y].
  - rewrite Rabs_pos_eq in * by (try apply rpow_nonnegative; lra).
    apply (rpow_increasing _ _ c) in B; try lra. rewrite rpow_nested, Rinv_l, rpow_IZR in B by lra.
    simpl in B. lra.
  - unfold rpow. destruct Rlt_dec; [easy |]. destruct Req_EM_T; [easy | now rewrite Rabs_R0].
Qed.

Lemma mean_value (f g : R -> R) (a b : R) : a <= b -> continuity_pt f a -> continuity_pt f b ->
  (forall x, a < x -> x < b -> derivable_pt_lim f x (g x)) ->
  a = b \/ exists c, a < c /\ c < b /\ f b - f a = g c * (b - a).
Proof.
  intros [L | E] A B D; [right | now left].
  pose (pf := fun c (H : a < c < b) =>
    exist _ (g c) (D c (proj1 H) (proj2 H)) : derivable_pt f c).
  destruct (MVT f id a b pf (fun c _ => derivable_pt_id c) L) as [c [P H]].
  - intros c [[U | <-] [V | ->]]; try easy. exact (derivative_continuous (D c U V)).
  - intros. apply derivable_continuous, derivable_id.
  - exists c. rewrite derive_pt_id in H. unfold id in H. simpl in H. lra.
Qed.

Lemma sign_of_change (s : R) (f g : R -> R) (a b : R) :
  a <= b -> continuity_pt f a -> continuity_pt f b ->
  (forall x, a < x -> x < b -> derivable_pt_lim f x (s * g x) /\ 0 <= g x) ->
  0 <= s * (f b - f a).
Proof.
  intros L A B D. destruct (mean_value f (fun x => s * g x) a b L A B) as [-> | [c [U [V ->]]]].
  - intros. now apply D.
  - lra.
  - destruct (D c U V). assert (0 <= g c * (b - a)) by nra. assert (0 <= s * s) by nra. nra.
Qed.

Lemma nondecreasing_ends (f g : R -> R) (a b : R) :
  a <= b -> continuity_pt f a -> continuity_pt f b ->
  (forall x, a < x -> x < b -> derivable_pt_lim f x (1 * g x) /\ 0 <= g x) -> f a <= f b.
Proof. intros L A B D. pose proof (sign_of_change 1 f g a b L A B D). lra. Qed.

Lemma intermediate_value (f : R -> R) (a b : R) :
  a <= b -> (forall x, a <= x -> x <= b -> continuity_pt f x) -> f a <= 0 -> 0 <= f b ->
  exists x, a <= x /\ x <= b /\ f x = 0.
Proof.
  intros L C [A | A] [B | B]; try (exists a; lra); try (exists b; lra).
  destruct L as [L | ->]; [| lra].
  destruct (Ranalysis5.IVT_interv f a b) as [x H]; try easy; [intros; now apply C |].
  now exists x.
Qed.

Lemma strict_sign_of_change (s : R) (f g : R -> R) (a b : R) :
  a < b -> continuity_pt f a -> continuity_pt f b ->
  (forall x, a < x -> x < b -> derivable_pt_lim f x (s * g x) /\ 0 < g x) ->
  s <> 0 -> 0 < s * (f b - f a).
Proof.
  intros L A B D S.
  destruct (mean_value f (fun x => s * g x) a b (Rlt_le _ _ L) A B) as [-> | [c [U [V ->]]]].
  - intros. now apply D.
  - lra.
  - destruct (D c U V). assert (0 < g c * (b - a)) by nra. assert (0 < s * s) by nra. nra.
Qed.

Lemma concave_minimum (f g h : R -> R) (a b x : R) :
  a < x -> x < b -> continuity_pt f a -> continuity_pt f b ->
  (forall y, a < y -> y < b ->
    derivable_pt_lim f y (g y) /\ derivable_pt_lim g y (-1 * h y) /\ 0 <= h y) ->
  f a <= f x \/ f b <= f x.
Proof.
  intros L U A B D. pose proof (derivative_continuous (proj1 (D x L U))) as X.
  destruct (mean_value f g a x) as [| [c [? [? C]]]]; auto; try lra. { intros. apply D; lra. }
  destruct (mean_value f g x b) as [| [d [? [? E]]]]; auto; try lra. { intros. apply D; lra. }
  assert (0 <= -1 * (g d - g c)).
  { apply (sign_of_change _ g h); try eapply derivative_continuous; intros; try apply D; lra. }
  destruct (Rle_dec 0 (g c)); [left | right]; nra.
Qed.

Lemma strictly_concave_minimum (f g h : R -> R) (a b x : R) :
  a < x -> x < b -> continuity_pt f a -> continuity_pt f b ->
  (forall y, a < y -> y < b ->
    derivable_pt_lim f y (g y) /\ derivable_pt_lim g y (-1 * h y) /\ 0 < h y) ->
  f a < f x \/ f b < f x.
Proof.
  intros L U A B D. pose proof (derivative_continuous (proj1 (D x L U))) as X.
  destruct (mean_value f g a x) as [| [c [? [? C]]]]; auto; try lra. { intros. apply D; lra. }
  destruct (mean_value f g x b) as [| [d [? [? E]]]]; auto; try lra. { intros. apply D; lra. }
  assert (0 < -1 * (g d - g c)).
  { apply (strict_sign_of_change _ g h); try eapply derivative_continuous; intros;
    try apply D; lra. }
  destruct (Rlt_dec 0 (g c)); [left | right]; nra.
Qed.

Lemma above_tangents (f g h : R -> R) (a b : R) :
  a <= b -> continuity_pt f a -> continuity_pt f b -> continuity_pt g a -> continuity_pt g b ->
  (forall y, a < y -> y < b ->
    derivable_pt_lim f y (g y) /\ derivable_pt_lim g y (1 * h y) /\ 0 <= h y) ->
  f a + g a * (b - a) <= f b /\ f b + g b * (a - b) <= f a.
Proof.
  intros L A B GA GB D.
  destruct (mean_value f g a b) as [-> | [c [U [V C]]]]; auto; try lra. { intros. now apply D. }
  pose proof (derivative_continuous (proj1 (proj2 (D c U V)))).
  assert (0 <= 1 * (g c - g a) /\ 0 <= 1 * (g b - g c)) as [].
  { split; apply (sign_of_change _ g h); auto; intros; try apply D; lra. }
  split; nra.
Qed.
