! Devices, tensors and products for Fortran 2018. It also passes on the whole C interface, from devmat_c.
!
! A tensor has the shape of the array that it came from, and work goes to its device's default stream. As with allocate,
! a failure stops the program unless `stat` is given; last_error() then says why.
module devmat
  use devmat_c
  implicit none
  private :: text_at, succeeded, copy_in, copy_out, wrap, share, finalize
  private :: floats_to_device, doubles_to_device, floats_to_host, doubles_to_host
  private :: tensor_handle, tensor_shape, tensor_device, tensor_adopt, tensor_release

  ! Owns one reference. Assignment shares the memory, and the last owner to go frees it. Results come through arguments,
  ! because compilers differ on whether they finalise a function's.
  type :: tensor
    type(c_ptr), private :: owned = c_null_ptr
  contains
    procedure :: handle => tensor_handle
    procedure :: shape => tensor_shape
    procedure :: device => tensor_device
    procedure :: adopt => tensor_adopt
    procedure :: release => tensor_release
    procedure, private :: share
    generic :: assignment(=) => share
    final :: finalize
  end type

  ! call to_device(array, device, t [, stat]) copies an array of any rank.
  interface to_device
    module procedure floats_to_device, doubles_to_device
  end interface

  ! call to_host(t, array [, stat]) waits, and fills an array of the tensor's shape and kind.
  interface to_host
    module procedure floats_to_host, doubles_to_host
  end interface

contains

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    interface
      integer(c_size_t) function strlen(text) bind(c)
        import
        type(c_ptr), value :: text
      end function
    end interface
    call c_f_pointer(address, characters, [strlen(address)])
    allocate (character(size(characters)) :: text)
    if (len(text) > 0) text = transfer(characters, text)
  end function

  ! The message of this thread's last failure.
  function last_error()
    character(:), allocatable :: last_error
    last_error = text_at(devmat_last_error())
  end function

  ! Hands the status of a C call to `stat`, or stops on a failure if that is absent.
  subroutine check(status, stat)
    integer(c_int32_t), intent(in) :: status
    integer, optional, intent(out) :: stat
    if (present(stat)) then
      stat = status
    else if (status /= DEVMAT_OK) then
      error stop last_error()
    end if
  end subroutine

  logical function succeeded(status, stat)
    integer(c_int32_t), intent(in) :: status
    integer, optional, intent(out) :: stat
    call check(status, stat)
    succeeded = status == DEVMAT_OK
  end function

  ! Every GPU that works, or the CPU alone.
  function try_all_gpus() result(devices)
    integer(c_int32_t), allocatable :: devices(:)
    integer(c_int32_t) :: total
    call check(devmat_try_all_gpus(capacity=0, count=total))
    allocate (devices(total))
    call check(devmat_try_all_gpus(devices, size(devices), total))
    devices = devices(:min(total, size(devices)))
  end function

  function device_name(device)
    integer(c_int32_t), intent(in) :: device
    character(:), allocatable :: device_name
    type(c_ptr) :: text
    call check(devmat_device_to_string(device, text))
    device_name = text_at(text)
    call devmat_string_release(text)
  end function

  ! For C calls. It stays the tensor's.
  type(c_ptr) function tensor_handle(self)
    class(tensor), intent(in) :: self
    tensor_handle = self%owned
  end function

  function tensor_shape(self) result(sizes)
    class(tensor), intent(in) :: self
    integer(c_int64_t), allocatable :: sizes(:)
    integer(c_int64_t), pointer :: kept(:)
    allocate (sizes(devmat_tensor_ndim(self%owned)))
    if (size(sizes) == 0) return
    call c_f_pointer(devmat_tensor_shape(self%owned), kept, shape(sizes))
    sizes(:) = kept
  end function

  integer(c_int32_t) function tensor_device(self)
    class(tensor), intent(in) :: self
    tensor_device = devmat_tensor_device(self%owned)
  end function

  ! Takes over a handle that a C call gave.
  subroutine tensor_adopt(self, handle)
    class(tensor), intent(inout) :: self
    type(c_ptr), value :: handle
    call devmat_tensor_release(self%owned)
    self%owned = handle
  end subroutine

  impure elemental subroutine tensor_release(self)
    class(tensor), intent(inout) :: self
    call self%adopt(c_null_ptr)
  end subroutine

  impure elemental subroutine finalize(self)
    type(tensor), intent(inout) :: self
    call self%release()
  end subroutine

  impure elemental subroutine share(self, other)
    class(tensor), intent(inout) :: self
    type(tensor), intent(in) :: other
    call devmat_tensor_retain(other%owned)
    call self%adopt(other%owned)
  end subroutine

  ! A column-major array is only a set of strides.
  integer(c_int32_t) function wrap(array, dtype, view)
    type(*), target, contiguous :: array(..)
    integer(c_int32_t), intent(in) :: dtype
    type(tensor), intent(out) :: view
    integer(c_int64_t) :: sizes(rank(array))
    integer :: i
    sizes = shape(array, c_int64_t)
    wrap = devmat_tensor_wrap(c_loc(array), sizes, [(product(sizes(:i - 1)), i=1, size(sizes))], size(sizes), dtype, &
                              devmat_cpu(), 0, c_null_funptr, c_null_ptr, c_null_ptr, view%owned)
  end function

  subroutine copy_in(array, dtype, device, t, stat)
    type(*), target, contiguous, intent(in) :: array(..)
    integer(c_int32_t), intent(in) :: dtype, device
    type(tensor), intent(inout) :: t
    integer, optional, intent(out) :: stat
    type(tensor) :: view
    type(c_ptr) :: copy
    if (.not. succeeded(wrap(array, dtype, view), stat)) return
    if (succeeded(devmat_tensor_clone(view%owned, device, c_null_ptr, copy), stat)) call t%adopt(copy)
  end subroutine

  subroutine copy_out(t, array, dtype, stat)
    type(tensor), intent(in) :: t
    type(*), target, contiguous :: array(..)
    integer(c_int32_t), intent(in) :: dtype
    integer, optional, intent(out) :: stat
    type(tensor) :: view
    if (succeeded(wrap(array, dtype, view), stat)) call check(devmat_tensor_copy_into(t%owned, view%owned, c_null_ptr), stat)
  end subroutine

  subroutine floats_to_device(array, device, t, stat)
    real(c_float), target, contiguous, intent(in) :: array(..)
    integer(c_int32_t), intent(in) :: device
    type(tensor), intent(inout) :: t
    integer, optional, intent(out) :: stat
    call copy_in(array, DEVMAT_FLOAT32, device, t, stat)
  end subroutine

  subroutine floats_to_host(t, array, stat)
    type(tensor), intent(in) :: t
    real(c_float), target, contiguous, intent(inout) :: array(..)
    integer, optional, intent(out) :: stat
    call copy_out(t, array, DEVMAT_FLOAT32, stat)
  end subroutine

  subroutine doubles_to_device(array, device, t, stat)
    real(c_double), target, contiguous, intent(in) :: array(..)
    integer(c_int32_t), intent(in) :: device
    type(tensor), intent(inout) :: t
    integer, optional, intent(out) :: stat
    call copy_in(array, DEVMAT_FLOAT64, device, t, stat)
  end subroutine

  subroutine doubles_to_host(t, array, stat)
    type(tensor), intent(in) :: t
    real(c_double), target, contiguous, intent(inout) :: array(..)
    integer, optional, intent(out) :: stat
    call copy_out(t, array, DEVMAT_FLOAT64, stat)
  end subroutine

  ! c = matmul(a, b), as a new tensor.
  subroutine multiply(a, b, c, stat)
    type(tensor), intent(in) :: a, b
    type(tensor), intent(inout) :: c
    integer, optional, intent(out) :: stat
    type(c_ptr) :: made
    if (succeeded(devmat_matmul(a%owned, b%owned, c_null_ptr, made), stat)) call c%adopt(made)
  end subroutine

  ! c = alpha * matmul(a, b) + beta * c, in place.
  subroutine gemm(alpha, a, b, beta, c, stat)
    real(c_double), intent(in) :: alpha, beta
    type(tensor), intent(in) :: a, b, c
    integer, optional, intent(out) :: stat
    call check(devmat_gemm(alpha, a%owned, b%owned, beta, c%owned, c_null_ptr), stat)
  end subroutine
end module
