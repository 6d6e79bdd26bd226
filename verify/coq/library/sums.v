(* Finite sums and products. The laws about them follow from these by induction. *)

Lemma fold_empty c e (f : R -> R) (m n : R) : n < m -> fold_terms c e m f (count_terms m n) = e.
Proof.
  intros H. unfold count_terms. destruct (base_Int_part (n - m)).
  assert (Int_part (n - m) < 0)%Z by (apply lt_IZR; lra). now replace (Z.to_nat _) with O by lia.
Qed.

Lemma fold_last c e (f : R -> R) (m n : R) : integer m -> integer n -> m <= n ->
  fold_terms c e m f (count_terms m n) = c (fold_terms c e m f (count_terms m (n - 1))) (f n).
Proof.
  intros [a ->] [b ->] H. apply le_IZR in H. unfold count_terms.
  rewrite <- !minus_IZR, !Int_part_IZR.
  replace (Z.to_nat (b - a + 1)) with (S (Z.to_nat (b - 1 - a + 1))) by lia.
  simpl. do 2 f_equal. rewrite INR_IZR_INZ, <- plus_IZR. f_equal. lia.
Qed.

Lemma range_induction (m : R) (P : R -> Prop) :
  (forall n, integer n -> n < m -> P n) ->
  (forall n, integer n -> integer (n - 1) -> m <= n -> P (n - 1) -> P n) ->
  forall n, integer n -> P n.
Proof.
  intros A B n I. destruct (Rlt_le_dec n m) as [| L]; [auto |]. revert n I L.
  apply integer_induction. intros k I L H. assert (integer (k - 1)) by prove_integer.
  apply B; auto. destruct (Rlt_le_dec (k - 1) m); [auto | apply H; auto; lra].
Qed.

(* Proves a goal about aggregates from m to n by induction on n. IH' is the hypothesis. *)
Ltac induct_on_range m n :=
  unfold finite_sum, finite_product;
  lazymatch goal with I : integer n |- _ =>
    repeat lazymatch goal with
    | H : context [n <= _] |- _ => revert H
    | H : context [_ <= n] |- _ => revert H
    | H : context [_ <= n + 1] |- _ => revert H
    end;
    pattern n; revert n I; apply (range_induction m);
    [ intros n ? ?; intros; rewrite ?(fold_empty _ _ _ m n) by easy
    | intros n ? ? ? IH'; intros; rewrite ?(fold_last _ _ _ m n) by easy ]
  end.

Lemma continuous_fold c e (F : R -> R -> R) (m n x : R) :
  (forall f g, continuity_pt f x -> continuity_pt g x ->
    continuity_pt (fun y => c (f y) (g y)) x) ->
  integer m -> integer n ->
  (forall k, integer k -> m <= k -> k <= n -> continuity_pt (fun y => F y k) x) ->
  continuity_pt (fun y => fold_terms c e m (F y) (count_terms m n)) x.
Proof.
  intros C M N. pattern n. revert n N. apply (range_induction m).
  - intros n N L _. apply (continuity_pt_locally_ext (fun _ => e) _ 1); [lra | |].
    + intros. now rewrite fold_empty.
    + exact (derivative_continuous (derive_constant x e)).
  - intros n N _ L IH H.
    apply (continuity_pt_locally_ext
      (fun y => c (fold_terms c e m (F y) (count_terms m (n - 1))) (F y n)) _ 1); [lra | |].
    + intros. now rewrite (fold_last _ _ _ m n).
    + apply C; [apply IH; intros |]; apply H; auto; lra.
Qed.

Lemma integer_equal (m n : R) : integer m -> integer n -> m <= n -> n < m + 1 -> n = m.
Proof.
  intros M N [L | E] U; [| easy]. pose proof (integer_gap (n - m) ltac:(prove_integer)). lra.
Qed.

Lemma fold_split c e (f : R -> R) (m p n : R) :
  (forall x y z, c (c x y) z = c x (c y z)) -> (forall x, c x e = x) ->
  integer m -> integer p -> integer n -> m <= p + 1 -> p <= n ->
  fold_terms c e m f (count_terms m n) =
  c (fold_terms c e m f (count_terms m p)) (fold_terms c e (p + 1) f (count_terms (p + 1) n)).
Proof.
  intros A E M P N L U. assert (Q : integer (p + 1)) by prove_integer. induct_on_range (p + 1) n.
  - now rewrite E, (integer_equal p n).
  - rewrite (fold_last _ _ _ m n), IH' by (auto; lra). apply A.
Qed.

Lemma fold_first c e (f : R -> R) (m n : R) :
  (forall x y z, c (c x y) z = c x (c y z)) -> (forall x, c x e = x) -> (forall x, c e x = x) ->
  integer m -> integer n -> m <= n ->
  fold_terms c e m f (count_terms m n) = c (f m) (fold_terms c e (m + 1) f (count_terms (m + 1) n)).
Proof.
  intros A E F M N L.
  rewrite (fold_split c e f m m n), (fold_last _ _ _ m m), (fold_empty _ _ _ m), F; auto; lra.
Qed.

Lemma fold_shift c e (f : R -> R) (m n p : R) : fold_terms c e m f (count_terms m n) =
  fold_terms c e (m - p) (fun k => f (k + p)) (count_terms (m - p) (n - p)).
Proof.
  unfold count_terms. replace (n - p - (m - p)) with (n - m) by ring.
  induction (Z.to_nat _) as [| k H]; simpl; [easy |]. rewrite H. do 2 f_equal. ring.
Qed.

Lemma fold_reflect c e (f : R -> R) (m n p : R) :
  (forall x y z, c (c x y) z = c x (c y z)) -> (forall x, c x e = x) ->
  (forall x y, c x y = c y x) -> integer m -> integer p -> integer n ->
  fold_terms c e m f (count_terms m n) =
  fold_terms c e (p - n) (fun k => f (p - k)) (count_terms (p - n) (p - m)).
Proof.
  intros A E C M P N. induct_on_range m n.
  - now rewrite fold_empty by lra.
  - rewrite IH', (fold_first _ _ _ (p - n)), C; auto; try lra; try prove_integer.
    + replace (p - (n - 1)) with (p - n + 1) by ring. do 2 f_equal. ring.
    + intros. now rewrite C.
Qed.

Ltac restrict_range :=
  intros; match goal with H : forall k : R, _ |- _ => apply H; auto; lra end.
